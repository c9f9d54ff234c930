# Adds a class archive to any Spark image. From this folder:
#   docker build --build-arg SPARK_IMAGE=registry.example.com/spark:4.0.1 -t my-spark:4.0.1 .
ARG SPARK_IMAGE=docker.io/library/spark:4.0.1
FROM ${SPARK_IMAGE}
ARG SPARK_UID=185
USER 0
COPY class-archive /tmp/class-archive
RUN /tmp/class-archive/build.sh && rm -r /tmp/class-archive && \
    find /opt/class-archive/python -type f -exec mv {} "$SPARK_HOME/python/lib/" \;
ENV JAVA_HOME=/opt/class-archive
USER ${SPARK_UID}

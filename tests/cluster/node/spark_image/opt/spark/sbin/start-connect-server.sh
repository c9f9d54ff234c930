#!/bin/bash
# Stands in for Spark's script of this name, which the pyspark package lacks.
# Pods share the machine's network, so the server binds the pod's address, whatever it was told.
exec "$SPARK_HOME/bin/spark-submit" --name "Spark Connect server" \
    --class org.apache.spark.sql.connect.service.SparkConnectServer "$@" \
    --conf "spark.driver.bindAddress=$SPARK_LOCAL_IP" \
    --conf "spark.connect.grpc.binding.address=$SPARK_LOCAL_IP"

"""Loads the classes that a PySpark job starts with."""

import importlib

spark = importlib.import_module("pyspark.sql").SparkSession.builder.getOrCreate()
F = importlib.import_module("pyspark.sql.functions")
spark.sparkContext.parallelize(range(100), 2).map(lambda n: (n % 3, n)).groupByKey().count()
spark.createDataFrame([(1, "a")], ["n", "text"]).groupBy("text").count().show()

rows = spark.range(0, 100, 1, 2).select("id", (F.col("id") % 3).alias("key"), F.current_date())
rows = rows.toDF("id", "key", "day").withColumn("text", F.concat(F.lit("n"), F.col("id")))
for kind in ("csv", "json"):
    rows.write.option("header", "true").format(kind).save(kind)
    spark.read.options(header="true", inferSchema="true").format(kind).load(kind).distinct().count()
totals = rows.where("id > 1").groupBy("key").agg(F.sum("id"), F.avg("id"), F.max("text"))
totals.join(rows, "key").orderBy("key").show()
rows.select(F.udf(str)("id"), F.expr("rank() OVER (PARTITION BY key ORDER BY id)")).collect()
spark.stop()

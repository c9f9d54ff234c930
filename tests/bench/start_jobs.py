"""The small jobs whose start is measured. Their first argument is the number of tasks."""

from collections.abc import Callable

from harness.jobs import Jobs
from tests.cluster.api import Object

_PYTHON_PI = """
import random, sys
from pyspark.sql import SparkSession
spark, tasks = SparkSession.builder.appName("Pi").getOrCreate(), int(sys.argv[1])
def hits(_):
    return sum(random.random() ** 2 + random.random() ** 2 < 1 for _ in range(100000))
total = spark.sparkContext.parallelize(range(tasks), tasks).map(hits).sum()
print("Pi is roughly", 4 * total / tasks / 100000)
"""
_QUERY = """
import sys
from pyspark.sql import SparkSession, functions as F
spark, tasks = SparkSession.builder.appName("Query").getOrCreate(), int(sys.argv[1])
sales = spark.range(0, 100000, 1, tasks).select((F.col("id") % 7).alias("day"), "id")
sales.where("id % 2 = 0").groupBy("day").agg(F.sum("id")).orderBy("day").show()
"""
_SCALA_PI = """
object Pi {
  def main(args: Array[String]): Unit = {
    val spark = org.apache.spark.sql.SparkSession.builder().appName("Pi").getOrCreate()
    val (tasks, points) = (args(0).toInt, args(1).toInt)
    val total = spark.sparkContext.parallelize(1 to tasks, tasks).map { seed =>
      val random = new scala.util.Random(seed)
      (1 to points).count(_ => math.hypot(random.nextDouble(), random.nextDouble()) < 1).toLong
    }.sum()
    println(s"Pi is roughly ${4 * total / tasks / points}")
    spark.stop()
  }
}
"""
SHORT, LONG = ["2", "100000"], ["100", "25000000"]
JOBS: dict[str, Callable[[Jobs], Object]] = {
    "Python pi": lambda jobs: jobs.python(_PYTHON_PI),
    "Python query": lambda jobs: jobs.python(_QUERY),
    "Scala pi": lambda jobs: jobs.scala("Pi", _SCALA_PI),
}

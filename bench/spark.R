# How counting on Spark's executors grows with rows and partitions, on local[2]. Needs SPARK_HOME.
source("bench/common.R")

config <- sparklyr::spark_config()
config$spark.sql.shuffle.partitions <- 4
config$spark.sql.catalogImplementation <- "in-memory"
config$`sparklyr.shell.driver-memory` <- "4G"
config$sparklyr.log.console <- FALSE
con <- withr::with_dir(tempdir(), sparklyr::spark_connect("local[2]", config = config))

# Twelve columns of four values, so that most rows are distinct.
visits <- function(rows) {
  columns <- sprintf("CAST(pmod(xxhash64(id, %1$d), 4) AS INT) AS x%1$d", 1:12)
  dplyr::tbl(con, dbplyr::sql(
    sprintf("SELECT id %% 2 = 0 AS side, %s FROM range(%.0f)", toString(columns), rows)
  ))
}

# Each pass over the executors is timed, and the counts that it returns to R are measured.
passes <- new.env()
count_on_executors <- druid:::count_on_executors
utils::assignInNamespace("count_on_executors", ns = "druid", function(...) {
  taken <- system.time(counts <- count_on_executors(...))[["elapsed"]]
  passes$seconds <- c(passes$seconds, taken)
  passes$bytes <- passes$bytes + 8 * length(counts)
  counts
})

# nolint start: object_usage_linter. lintr does not follow source().
measure <- function(rows, partitions) {
  options(druid.spark_rows = 0, druid.spark_partitions = partitions)
  passes$seconds <- numeric()
  passes$bytes <- 0
  run <- function() druid(visits(rows), by = "side", min_support = 0.05, max_length = 2)
  total <- seconds(run, times = 1)
  data.frame(
    rows = format(rows), partitions, total, passes = length(passes$seconds),
    each_pass = mean(passes$seconds), kb_of_counts = passes$bytes / 1000
  )
}
# nolint end

invisible(measure(1e3, 2))
show_table("Seconds on Spark", Map(measure, c(2e5, 2e6, 2e6), c(2, 2, 8)))
sparklyr::spark_disconnect(con)

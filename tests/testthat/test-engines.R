# .ci/engines starts these engines and names them in DRUID_ENGINES.
skip_unless_engine <- function(name) {
  started <- strsplit(Sys.getenv("DRUID_ENGINES"), ",")[[1]]
  testthat::skip_if_not(name %in% started, paste(name, "is not started"))
}

test_that("DuckDB gives the answers of the collected table", {
  skip_unless_engine("duckdb")
  con <- withr::local_db_connection(DBI::dbConnect(duckdb::duckdb()))
  expect_engine_agrees(con)
  expect_special_numbers(con, "REAL")
  enums <- dplyr::mutate(shoppers()[1:4], dplyr::across(c(side, plan, id), factor))
  expect_as_collected(put_table(con, enums), by = side)
  answers <- put_table(con, mixed_case_answers())
  expect_case_ignored(dplyr::mutate(answers, answer = dplyr::sql("answer COLLATE NOCASE")))
})

test_that("PostgreSQL gives the answers of the collected table", {
  skip_unless_engine("postgres")
  con <- withr::local_db_connection(DBI::dbConnect(RPostgres::Postgres()))
  expect_engine_agrees(con)
  expect_special_numbers(con, "REAL")
  DBI::dbExecute(con, "CREATE COLLATION pg_temp.anycase
    (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
  answers <- put_table(con, mixed_case_answers())
  expect_case_ignored(dplyr::mutate(answers, answer = dplyr::sql("answer COLLATE pg_temp.anycase")))
})

test_that("a connection that PostgreSQL drops is an error", {
  skip_unless_engine("postgres")
  con <- withr::local_db_connection(DBI::dbConnect(RPostgres::Postgres()))
  table <- put_table(con, shoppers())
  fatal <- dplyr::mutate(table, last = dplyr::sql("pg_terminate_backend(pg_backend_pid())"))
  expect_error(druid(fatal, by = side), class = "druid_error_database")
})

test_that("Spark gives the answers of the collected table, in R and on its executors", {
  skip_unless_engine("spark")
  config <- sparklyr::spark_config()
  config$spark.sql.shuffle.partitions <- 4
  config$spark.sql.catalogImplementation <- "in-memory"
  withr::local_dir(withr::local_tempdir())
  con <- sparklyr::spark_connect("local[2]", config = config)
  withr::defer(sparklyr::spark_disconnect(con))

  # Two values of `side` cannot fill three partitions.
  table <- sparklyr::sdf_repartition(put_table(con, shoppers()), 3, "side")
  table <- dplyr::rename(table, `odd name` = odd_name)
  expect_lt(nrow(dplyr::collect(dplyr::distinct(table, part = spark_partition_id()))), 3)
  expect_as_collected(table, by = side, max_length = 2)
  expect_same_evaluation(table, rbind(shopper_rules, dated_rules))
  expect_same_filters(table, c(shopper_rules$body, unlist(dated_rules, use.names = FALSE)))
  expect_same_predictions(table)
  expect_special_numbers(con, "FLOAT")

  views <- DBI::dbListTables(con)
  withr::local_options(druid.spark_rows = 0, druid.spark_partitions = 3)
  narrow <- dplyr::select(table, side, plan, id, spend, stars, member)
  expect_as_collected(narrow, by = side)
  expect_as_collected(narrow, by = side, run = function(...) druid_sweep(...)[1:6])
  # Fewer distinct rows than partitions.
  withr::local_options(druid.spark_partitions = 5)
  pair <- dplyr::filter(dplyr::select(table, side, member), !is.na(member))
  expect_as_collected(pair, by = side, missing = "level")
  expect_setequal(DBI::dbListTables(con), views)

  # The executors now find an empty package in the place of the real one.
  old <- withr::local_tempdir()
  library <- withr::local_tempdir()
  writeLines(c("Package: druid", "Version: 0.0.1"), file.path(old, "DESCRIPTION"))
  file.create(file.path(old, "NAMESPACE"))
  callr::rcmd("INSTALL", c("-l", library, old), fail_on_status = TRUE)
  pair$src$con$config$sparklyr.apply.env.R_LIBS <- library
  expect_error(druid(pair, by = side), "it has druid 0.0.1", class = "druid_error_executor")
})

# .ci/engines starts these engines and names them in DRUID_ENGINES.
skip_unless_engine <- function(name) {
  started <- strsplit(Sys.getenv("DRUID_ENGINES"), ",")[[1]]
  testthat::skip_if_not(name %in% started, paste(name, "is not started"))
}

summer_zone <- "America/New_York"

# Minutes from a winter's midnight. Late rows are in the hours that summer time skips and repeats,
# and in the summer between.
late_minutes <- "CASE i % 3 WHEN 0 THEN 99510 WHEN 1 THEN 442170 ELSE 260000 + k END"
clock_minutes <- late_or(late_minutes, "k * 1000")
yes_or_no <- late_or("'Yes'", "CASE WHEN k > 19 THEN 'yes' WHEN k > 9 THEN 'yes ' ELSE 'no' END")

test_that("DuckDB gives the answers of the collected table", {
  skip_unless_engine("duckdb")
  expect_engine_agrees(withr::local_db_connection(DBI::dbConnect(duckdb::duckdb())))
})

test_that("every common type of DuckDB's is read as the driver reads it, or refused", {
  skip_unless_engine("duckdb")
  moment <- sprintf("TIMESTAMP '2024-01-01' + TO_MINUTES(%s) + TO_MICROSECONDS(k)", clock_minutes)
  types <- list(
    flag = c("BOOLEAN", "k > 9"), tiny = c("TINYINT", "k"), whole = c("UINTEGER", "k"),
    huge = c("BIGINT", late_or("9007199254740993", "k % 3")), vast = c("HUGEINT", "k"),
    single = c("REAL", late_or("CAST('NaN' AS REAL)", "k / 10")),
    twice = c("DOUBLE", late_or("CAST('Infinity' AS DOUBLE)", "k / 10")),
    money = c("DECIMAL(9, 2)", "k / 10"), wide = c("DECIMAL(30, 10)", "k / 7 + 123456789"),
    label = c("VARCHAR COLLATE NOCASE", yes_or_no),
    kind = c("ENUM('yes ', 'yes', 'no', 'Yes')", yes_or_no),
    token = c("UUID", "MD5(CAST(k % 17 AS VARCHAR))"),
    dated = c("DATE", late_or("DATE 'infinity'", "DATE '2024-01-01' + k")),
    moment = c("TIMESTAMP", moment),
    endless = c("TIMESTAMP", late_or("TIMESTAMP '-infinity'", moment)),
    zoned = c("TIMESTAMPTZ", moment), coarse = c("TIMESTAMP_S", moment),
    clock = c("TIME", moment),
    span = c("INTERVAL", late_or("INTERVAL 14 MONTH", "TO_HOURS(k * 5)")),
    truth = c("VARCHAR", "CASE WHEN k > 19 THEN 'TRUE' ELSE 'FALSE' END"),
    blank = c("DATE", "NULL"),
    bytes = c("BLOB", "'a'"), several = c("INTEGER[]", "[k]")
  )
  for (bigint in c("numeric", "integer64")) {
    con <- withr::local_db_connection(
      DBI::dbConnect(duckdb::duckdb(), timezone_out = summer_zone, bigint = bigint)
    )
    table <- typed_table(con, types)
    expect_refused(table, "bytes", "BLOB")
    expect_refused(table, "several", "INTEGER")
    table <- dplyr::select(table, !c(bytes, several))
    expect_conforms(table, if (bigint == "numeric") colnames(table)[-1] else "huge")
  }
  expect_splits_conform(table, c("flag", "huge", "single", "label", "kind", "moment", "span"))
  expect_pairs_conform(table, list(
    c("single", "twice"), c("twice", "money"), c("kind", "label"), c("flag", "truth"),
    c("flag", "tiny"), c("blank", "label"), c("moment", "zoned"), c("dated", "moment")
  ))
  forced <- withr::local_db_connection(
    DBI::dbConnect(duckdb::duckdb(), timezone_out = summer_zone, tz_out_convert = "force")
  )
  expect_refused(typed_table(forced, types["moment"]), "moment", "force")
})

test_that("PostgreSQL gives the answers of the collected table", {
  skip_unless_engine("postgres")
  con <- withr::local_db_connection(DBI::dbConnect(RPostgres::Postgres()))
  expect_engine_agrees(con)
  counted <- typed_table(con, list(k = c("INTEGER", "k"), n = c("REAL", "27001 + i")))
  expect_as_collected(counted, by = side, counts = n)
})

test_that("every common type of PostgreSQL's is read as the driver reads it, or refused", {
  skip_unless_engine("postgres")
  con <- withr::local_db_connection(DBI::dbConnect(RPostgres::Postgres(), timezone = summer_zone))
  DBI::dbExecute(con, "CREATE COLLATION pg_temp.anycase
    (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
  DBI::dbExecute(con, "CREATE TYPE pg_temp.answer AS ENUM ('yes ', 'yes', 'no', 'Yes')")
  DBI::dbExecute(con, "CREATE DOMAIN pg_temp.share AS REAL")
  moment <- sprintf(
    "TIMESTAMP '2024-01-01' + MAKE_INTERVAL(mins => %s, secs => k / 1000.0)", clock_minutes
  )
  table <- typed_table(con, list(
    flag = c("BOOLEAN", "k > 9"), small = c("SMALLINT", "k"), long = c("BIGINT", "k * 100000"),
    huge = c("BIGINT", late_or("9007199254740993", "k % 3")),
    single = c("REAL", late_or("'NaN'", "k / 10.0")), share = c("pg_temp.share", "k % 3 / 10.0"),
    twice = c("FLOAT8", late_or("'Infinity'", "k / 10.0")), exact = c("NUMERIC", "k / 7.0"),
    label = c("TEXT COLLATE pg_temp.anycase", yes_or_no), padded = c("CHAR(5)", yes_or_no),
    kind = c("pg_temp.answer", sprintf("CAST(%s AS pg_temp.answer)", yes_or_no)),
    address = c("INET", "INET '192.0.2.0' + k"), token = c("UUID", "CAST(MD5(k || '') AS UUID)"),
    document = c("JSON", "TO_JSON(k)"), several = c("INTEGER[]", "ARRAY[k]"),
    dated = c("DATE", "DATE '2024-01-01' + k"),
    never = c("DATE", late_or("'infinity'", "DATE 'epoch'")),
    moment = c("TIMESTAMP", moment), endless = c("TIMESTAMP", late_or("'-infinity'", moment)),
    distant = c("TIMESTAMP", late_or("'9999-07-01'", moment)), zoned = c("TIMESTAMPTZ", moment),
    clock = c("TIME", moment), far_clock = c("TIMETZ", sprintf("CAST(%s AS TIME)", moment)),
    span = c("INTERVAL", late_or("'14 months'", "MAKE_INTERVAL(hours => k * 5)")),
    truth = c("TEXT", "CASE WHEN k > 19 THEN 'TRUE' ELSE 'FALSE' END"), blank = c("DATE", "NULL"),
    bytes = c("BYTEA", "'a'")
  ))
  expect_refused(table, "bytes", "bytea")
  expect_refused(table, "endless", "infinity")
  expect_refused(table, "never", "infinity")
  table <- dplyr::select(table, !c(bytes, endless, never))
  expect_conforms(table)
  expect_splits_conform(table, c("flag", "long", "huge", "single", "padded", "kind", "moment"))
  expect_pairs_conform(table, list(
    c("single", "twice"), c("twice", "exact"), c("kind", "label"), c("padded", "label"),
    c("flag", "truth"), c("flag", "small"), c("blank", "label"), c("moment", "zoned"),
    c("dated", "moment"), c("long", "huge")
  ))
})

local_mariadb <- function(..., frame = parent.frame()) {
  skip_unless_engine("mariadb")
  con <- DBI::dbConnect(RMariaDB::MariaDB(), default.file = Sys.getenv("DRUID_MARIADB"), ...)
  withr::local_db_connection(con, .local_envir = frame)
}

test_that("MariaDB gives the answers of the collected table", {
  expect_engine_agrees(local_mariadb())
})

test_that("every common type of MariaDB's is read as the driver reads it, or refused", {
  con <- local_mariadb(timezone = summer_zone)
  DBI::dbExecute(con, "SET sql_mode = ''")
  moment <- sprintf(
    "TIMESTAMP '2024-01-01 00:00:00' + INTERVAL (%s) MINUTE + INTERVAL k * 1000 MICROSECOND",
    clock_minutes
  )
  table <- typed_table(con, list(
    flag = c("BOOLEAN", "k > 9"), one_bit = c("BIT(1)", "k > 9"), small = c("SMALLINT", "k"),
    whole = c("INT UNSIGNED", "k * 100000"),
    huge = c("BIGINT", late_or("9007199254740993", "k % 3")),
    single = c("FLOAT", "k / 10"), twice = c("DOUBLE", "k / 10"),
    money = c("DECIMAL(9, 2)", "k / 10"),
    label = c("VARCHAR(9)", yes_or_no), padded = c("CHAR(5)", yes_or_no),
    latin = c("TEXT CHARACTER SET latin1",
              late_or("'caf\u00e9'", "CONCAT('cafe', LEFT(' ', k > 9))")),
    kind = c("ENUM('yes', 'no')", "1 + (k > 9)"), annual = c("YEAR", "2000 + k"),
    dated = c("DATE", late_or("'9999-12-31'", "DATE '2024-01-01' + INTERVAL k DAY")),
    moment = c("DATETIME(6)", moment), zoned = c("TIMESTAMP(3) NULL", moment),
    clock = c("TIME(3)", "SEC_TO_TIME(k * 5000.25)"), blank = c("DATE", "NULL"),
    bytes = c("BLOB", "'a'"), garbled = c("DATE", late_or("'0000-00-00'", "'2024-02-01'"))
  ))
  expect_refused(table, "bytes", "blob")
  expect_refused(table, "garbled", "zero")
  table <- dplyr::select(table, !c(bytes, garbled))
  expect_conforms(table)
  expect_splits_conform(table, c("flag", "whole", "huge", "single", "label", "moment", "clock"))
  expect_pairs_conform(table, list(
    c("single", "twice"), c("single", "money"), c("kind", "label"), c("latin", "label"),
    c("blank", "label"), c("moment", "zoned"), c("dated", "moment")
  ))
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
  config$spark.sql.session.timeZone <- summer_zone
  withr::local_dir(withr::local_tempdir())
  # The gateway can drop a connection made just as it starts, and sparklyr then gives up.
  config$sparklyr.gateway.wait <- 1
  connect <- function(port) {
    sparklyr::spark_connect("local[2]", config = replace(config, "sparklyr.gateway.port", port))
  }
  con <- tryCatch(connect(8880), error = function(error) connect(8980))
  withr::defer(sparklyr::spark_disconnect(con))

  # Two values of `side` cannot fill three partitions.
  table <- sparklyr::sdf_repartition(put_table(con, shoppers()), 3, "side")
  table <- dplyr::rename(table, `odd name` = odd_name)
  expect_lt(nrow(dplyr::collect(dplyr::distinct(table, part = spark_partition_id()))), 3)
  expect_as_collected(table, by = side, max_length = 2)
  expect_same_evaluation(table, rbind(shopper_rules, dated_rules))
  expect_same_filters(table, c(shopper_rules$body, unlist(dated_rules, use.names = FALSE)))
  expect_same_predictions(table)
  expect_long_models_predict(table, 300)
  expect_same_ensembles(table)
  expect_sample_confirmed(con)

  moment <- sprintf("TIMESTAMP_MICROS(1704085200000000 + 60000000L * %s + k)", clock_minutes)
  types <- c(
    flag = "k > 9", tiny = "CAST(k AS TINYINT)", huge = late_or("9007199254740993", "k % 3"),
    single = sprintf("CAST(%s AS FLOAT)", late_or("DOUBLE('NaN')", "k / 10")),
    twice = late_or("DOUBLE('Infinity')", "k / 10"), money = "CAST(k / 10 AS DECIMAL(9, 2))",
    label = yes_or_no, dated = "DATE_ADD(DATE '2024-01-01', k)", moment = moment,
    "who's it?" = "k % 7", bytes = "X'00'", several = "ARRAY(k)"
  )
  typed <- dplyr::transmute(put_table(con, conformance_rows()), side, !!!lapply(types, dplyr::sql))
  expect_refused(typed, "bytes", "binary")
  expect_refused(typed, "several", "array")
  typed <- dplyr::select(typed, !c(bytes, several))
  expect_conforms(typed)
  expect_splits_conform(typed, "moment")
  expect_pairs_conform(typed, list(c("single", "money"), c("tiny", "label")))

  views <- DBI::dbListTables(con)
  withr::local_options(druid.spark_rows = 0, druid.spark_partitions = 3)
  narrow <- dplyr::select(table, side, plan, id, spend, stars, member)
  expect_as_collected(narrow, by = side)
  expect_same_evaluation(table, shopper_rules[1:3, ])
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

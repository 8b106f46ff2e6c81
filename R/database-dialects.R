# What differs between engines that dbplyr cannot write exactly, since its casts may round.
#
# `class` is that of the connection. `double`, `integer` and `text` are types. `label` makes text
# compare by its bytes. `flag`, `days`, `seconds` and `duration` give the number that R holds for a
# logical, a date, a date-time and a time. `fence` keeps a subquery from being merged into its
# parent. `step` looks a number up among sorted bounds, and `row` numbers the rows. `whole` names
# a function that changes just the numbers that are not whole. `most_steps` is how many subqueries
# a long sum may be spread over.
# An engine that is tested has a `read` of its own; see R/database-types.R.
sql_dialects <- function() {
  mariadb <- list(
    class = "MariaDBConnection", double = "DOUBLE", integer = "SIGNED", text = "CHAR",
    label = "CONVERT(%s USING utf8mb4) COLLATE utf8mb4_nopad_bin", flag = "%s <> 0",
    days = "DATEDIFF(%s, '1970-01-01')", duration = "TIME_TO_SEC(%s)",
    seconds = "CAST(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', %s) AS DOUBLE) / 1e6",
    step = "ELT(INTERVAL(%s, %s) + 1, %s)",
    infinity = NA, fence = "LIMIT 18446744073709551615", read = read_mariadb
  )
  list(
    sqlite = list(
      class = "SQLiteConnection", label = "%s COLLATE BINARY", infinity = "9e999",
      fence = "LIMIT -1 OFFSET 0", whole = "ROUND", declare = declare_sqlite, read = read_sqlite
    ),
    duckdb = list(
      class = "duckdb_connection", label = '%s COLLATE "binary"', days = "%s - DATE '1970-01-01'",
      most_steps = 120, declare = declare_duckdb, read = read_duckdb
    ),
    redshift = list(class = "RedshiftConnection"),
    postgres = list(
      class = "PqConnection", label = '%s COLLATE "C"', fence = "OFFSET 0",
      step = "(ARRAY[%3$s])[WIDTH_BUCKET(%1$s, CAST(ARRAY[%2$s] AS FLOAT8[])) + 1]",
      declare = declare_postgres, read = read_postgres
    ),
    mysql = utils::modifyList(mariadb, list(
      class = "MySQLConnection", label = "CONVERT(%s USING utf8mb4) COLLATE utf8mb4_0900_bin",
      read = read_untested
    )),
    mariadb = mariadb,
    spark = list(
      class = "spark_connection", double = "DOUBLE", text = "STRING", days = "UNIX_DATE(%s)",
      seconds = "CAST(UNIX_MICROS(%s) AS DOUBLE) / 1e6", row = "MONOTONICALLY_INCREASING_ID()",
      declare = declare_spark, read = read_spark
    ),
    sql_server = list(
      class = "Microsoft SQL Server", double = "FLOAT", integer = "INT", text = "NVARCHAR(MAX)",
      label = "%s COLLATE LATIN1_GENERAL_BIN2", days = "DATEDIFF(DAY, '19700101', %s)",
      seconds = "CAST(DATEDIFF_BIG(MICROSECOND, '19700101', %s) AS FLOAT) / 1e6",
      duration = "CAST(DATEDIFF_BIG(MICROSECOND, '00:00', %s) AS FLOAT) / 1e6", infinity = NA,
      row = "ROW_NUMBER() OVER (ORDER BY (SELECT NULL))"
    ),
    snowflake = list(
      class = "Snowflake", label = "COLLATE(%s, '')", infinity = "'inf'", row = "SEQ8()",
      days = "DATEDIFF(DAY, DATE '1970-01-01', %s)",
      seconds = "CAST(DATE_PART(EPOCH_MICROSECOND, %s) AS DOUBLE) / 1e6",
      duration = "CAST(DATEDIFF(MICROSECOND, TIME '00:00:00', %s) AS DOUBLE) / 1e6"
    ),
    bigquery = list(
      class = "BigQueryConnection", double = "FLOAT64", integer = "INT64", text = "STRING",
      label = "COLLATE(%s, '')", flag = "CAST(%s AS INT64)", days = "UNIX_DATE(%s)",
      remainder = "MOD(%s, %s)", seconds = "UNIX_MICROS(CAST(%s AS TIMESTAMP)) / 1e6",
      duration = "TIME_DIFF(%s, TIME '00:00:00', MICROSECOND) / 1e6"
    ),
    standard = list(class = "DBIConnection")
  )
}

dialect_of <- function(con) {
  dialects <- sql_dialects()
  name <- names(Filter(function(dialect) inherits(con, dialect$class), dialects))[[1]]
  standard <- list(
    dialect = name, double = "DOUBLE PRECISION", integer = "INTEGER", text = "VARCHAR",
    label = "%s", flag = "CAST(%s AS INTEGER)", days = "DATE_PART('epoch', %s) / 86400",
    seconds = "DATE_PART('epoch', %s)", duration = "DATE_PART('epoch', %s)",
    infinity = "'Infinity'", fence = "", row = "ROW_NUMBER() OVER ()", remainder = "(%s %% %s)",
    whole = "FLOOR", most_steps = 8, read = read_untested,
    declare = function(db, cells, from) character(length(cells))
  )
  utils::modifyList(standard, dialects[[name]])
}

# SQLite's columns have no type but that of the cells they hold.
declare_sqlite <- function(db, cells, from) {
  held <- sprintf("GROUP_CONCAT(DISTINCT NULLIF(TYPEOF(%s), 'null'))", cells)
  as.character(unlist(ask(db, "SELECT %s FROM %s", select_sql(db, held), from)))
}

read_sqlite <- function(db, x, like, type) {
  held <- intersect(c("integer", "real", "text", "blob"), strsplit(type, ",")[[1]])
  if (inherits(like, c("Date", "POSIXct", "difftime")) && !"blob" %in% held) {
    return(read_sqlite_calendar(db, x, like))
  }
  switch(paste(c("cells", held), collapse = " "),
    "cells" = plain_reading(db, "NULL", like),
    "cells text" = text_reading(db, x),
    "cells integer" = whole_reading(db, x, db$con@bigint),
    "cells real" = ,
    "cells integer real" = new_reading(double_sql(db, x)),
    refused_reading(paste("holds cells of type", paste(held, collapse = " and ")))
  )
}

# With `extended_types`, RSQLite reads both numbers and ISO text.
read_sqlite_calendar <- function(db, x, like) {
  as_time <- if (inherits(like, "difftime")) "'1970-01-01 ' || %s" else "%s"
  text <- sprintf(as_time, x)
  if (inherits(like, "Date")) {
    parsed <- sprintf(
      "CASE WHEN DATE(%1$s, '+0 days') = %1$s THEN JULIANDAY(%1$s) - 2440587.5 END", x
    )
  } else {
    parsed <- sprintf(
      "CASE WHEN DATETIME(%1$s, '+0 days') = %1$s AND RTRIM(%2$s, '0123456789') IN ('', '.')
       THEN STRFTIME('%%s', %1$s) + CAST(%2$s AS REAL) END",
      sprintf("SUBSTR(%s, 1, 19)", text), sprintf("SUBSTR(%s, 20)", text)
    )
  }
  value <- double_sql(db, case_sql(sprintf("TYPEOF(%s) = 'text'", x), parsed, x))
  checked_reading(value, like, x, "holds text that is not an ISO date or time")
}

declare_duckdb <- function(db, cells, from) {
  ask(db, "DESCRIBE SELECT %s FROM %s", select_sql(db, cells), from)$column_type
}

read_duckdb <- function(db, x, like, type) {
  is_type <- function(...) grepl(sprintf("^(%s)$", paste(..., sep = "|")), type)
  options <- db$con@convert_opts
  if (is_type("VARCHAR", "JSON", "UUID", "ENUM[(].*[)]")) {
    text_reading(db, cast_sql(x, db$text), like)
  } else if (is_type("U?BIGINT")) {
    whole_reading(db, x, options$bigint)
  } else if (is_type("FLOAT", "DOUBLE")) {
    float_reading(db, x)
  } else if (inherits(like, "POSIXct") && options$tz_out_convert == "force") {
    refused_reading('holds date-times, which tz_out_convert = "force" changes after the query')
  } else if (is_type("TIMESTAMP(_S|_MS|_NS| WITH TIME ZONE)?")) {
    # The driver reads an infinite time as the largest that there is room for.
    far <- sprintf("CASE WHEN %s > 'epoch' THEN 1 ELSE -1 END * 9223372036854.775807e0", x)
    exact <- sprintf("CAST(EPOCH_US(%s) AS DOUBLE) / 1e6", x)
    new_reading(case_sql(sprintf("ISINF(%s)", x), far, exact), like)
  } else if (is_type("INTERVAL")) {
    # The driver's year has 360 days, and that of EPOCH() 365.25.
    new_reading(sprintf("EPOCH(%1$s) - DATE_PART('year', %1$s) * 453600", x), like)
  } else if (is_type("BOOLEAN|DATE|TIME", "U?(TINY|SMALL|HUGE)?INT(EGER)?", "DECIMAL.*[)]")) {
    plain_reading(db, x, like)
  }
}

declare_postgres <- function(db, cells, from) {
  # COALESCE gives a domain's base type.
  types <- sprintf("CAST(PG_TYPEOF(COALESCE(%s, NULL)) AS TEXT)", cells)
  unlist(ask(
    db, "SELECT %s FROM (SELECT 1) AS [one]
         LEFT JOIN (SELECT * FROM %s LIMIT 0) AS [given] ON TRUE",
    select_sql(db, types), from
  ))
}

# The driver parses the text that the server prints, which is not always what a cast gives.
read_postgres <- function(db, x, like, type) {
  if (type %in% c("text", "character varying")) {
    return(text_reading(db, cast_sql(x, "TEXT")))
  }
  if (is.character(like)) {
    printed <- case_sql(sprintf("NUM_NULLS(%s) = 0", x), sprintf("CONCAT(%s)", x))
    return(text_reading(db, printed))
  }
  read_calendar <- function() {
    c(plain_reading(db, x, like), list(
      unreadable = sprintf("%1$s < '0001-01-01' OR %1$s >= '10000-01-01'", x),
      problem = "holds infinity or a year outside 1 to 9999, which RPostgres misreads"
    ))
  }
  switch(type,
    "bigint" = whole_reading(db, x, db$con@bigint),
    "real" = float_reading(db, cast_sql(x, "TEXT")),
    "numeric" = ,
    "double precision" = float_reading(db, x),
    "time with time zone" = plain_reading(db, cast_sql(x, "TIME"), like),
    "timestamp without time zone" = c(read_calendar(), zone = db$con@timezone),
    "date" = ,
    "timestamp with time zone" = read_calendar(),
    "boolean" = ,
    "smallint" = ,
    "integer" = ,
    "time without time zone" = plain_reading(db, x, like)
  )
}

# MariaDB has no query for a result's types, but the driver's classes follow from them.
read_mariadb <- function(db, x, like, type) {
  reading <- plain_reading(db, x, like)
  if (inherits(like, c("Date", "POSIXct"))) {
    reading <- checked_reading(reading$sql, like, x, "holds a date with a month or day of zero")
  }
  c(reading, zone = if (inherits(like, "POSIXct")) db$con@timezone)
}

declare_spark <- function(db, cells, from) {
  ask(db, "DESCRIBE QUERY SELECT %s FROM %s", select_sql(db, cells), from)$data_type
}

# sparklyr gives an empty result no classes.
read_spark <- function(db, x, like, type) {
  switch(sub("[( ].*", "", type),
    string = ,
    char = ,
    varchar = text_reading(db, cast_sql(x, db$text)),
    float = ,
    double = float_reading(db, x),
    bigint = ,
    decimal = new_reading(double_sql(db, x)),
    void = new_reading(double_sql(db, "NULL"), logical()),
    boolean = plain_reading(db, x, logical()),
    tinyint = ,
    smallint = ,
    int = plain_reading(db, x, integer()),
    date = plain_reading(db, x, .Date(double())),
    timestamp = plain_reading(db, x, .POSIXct(double(), "UTC"))
  )
}

# Nothing is known of this driver, so its first cells must agree with the reading.
read_untested <- function(db, x, like, type) {
  is_float <- is.double(like) && !is.object(like) && !is.na(db$infinity)
  reading <- if (is_float) float_reading(db, x) else plain_reading(db, x, like)
  if (db$dialect == "sql_server" && is.character(like)) {
    reading$unreadable <- sprintf("%s LIKE '%% '", reading$sql)
    reading$problem <- "holds text that ends in a space, which SQL Server ignores"
  }
  if (!is.null(reading)) c(reading, is_untested = TRUE)
}

# All that druid says to a database goes through here. Users' names and text are quoted by dbplyr.

is_lazy_table <- function(x) {
  inherits(x, "tbl_sql")
}

# A connection, with what its queries need to report progress and errors.
database_of <- function(table, engine, call) {
  con <- dbplyr::remote_con(table)
  classes <- c(
    sqlite = "SQLiteConnection", duckdb = "duckdb_connection", spark = "spark_connection",
    postgres = "PqConnection", postgres = "PostgreSQLConnection"
  )
  dialect <- c(names(classes)[inherits(con, classes, which = TRUE) > 0], "standard")[[1]]
  double <- if (dialect == "spark") "DOUBLE" else "DOUBLE PRECISION"
  list(con = con, dialect = dialect, double = double, engine = engine, call = call)
}

with_database <- function(db, code, hint = NULL) {
  withCallingHandlers(code, error = function(error) {
    if (!inherits(error, "druid_error")) {
      message <- c("A query to the database failed.", i = hint)
      stop_druid(message, "database", db$call, parent = error)
    }
  })
}

stop_changed <- function(db) {
  stop_druid(
    c(
      "The table gave different rows to two queries.",
      i = "If it is being written to, or is a random sample, use a fixed copy, such as
           {.fn dplyr::compute} makes."
    ),
    "changed", db$call
  )
}

# Runs a query whose result is small.
ask <- function(db, ...) {
  query <- paste(...)
  with_database(db, DBI::dbGetQuery(db$con, query))
}

# Hands the result to `receive()` a chunk at a time, until that returns FALSE.
ask_in_chunks <- function(db, query, receive) {
  if (db$dialect == "spark") {
    # sparklyr has no cursor.
    return(receive(ask(db, query)))
  }
  chunk_rows <- 1e5
  result <- with_database(db, DBI::dbSendQuery(db$con, query))
  on.exit(with_database(db, DBI::dbClearResult(result)))
  repeat {
    chunk <- with_database(db, DBI::dbFetch(result, chunk_rows))
    if (nrow(chunk) == 0 || !receive(chunk)) break
  }
}

# The chosen columns of a lazy table, as something to select from.
table_sql <- function(db, table, names = colnames(table)) {
  chosen <- dplyr::select(dplyr::ungroup(table), tidyselect::all_of(unique(names)))
  paste0("(", dbplyr::sql_render(chosen, db$con), ") AS given")
}

name_sql <- function(db, names) {
  if (db$dialect == "spark") {
    # sparklyr takes several names for the parts of one, and leaves them bare.
    return(as.character(dbplyr::sql_quote(names, "`")))
  }
  as.character(dbplyr::escape(dbplyr::ident(names), collapse = NULL, parens = FALSE, con = db$con))
}

text_sql <- function(db, text) {
  if (db$dialect == "spark") {
    # sparklyr leaves backslashes for Spark to interpret, and Spark expands ${...} inside quotes.
    bytes <- vapply(enc2utf8(text), function(x) paste(charToRaw(x), collapse = ""), "")
    return(sprintf("CAST(X'%s' AS STRING)", bytes))
  }
  as.character(dbplyr::escape(text, collapse = NULL, parens = FALSE, con = db$con))
}

# dbplyr would round to 15 digits.
number_sql <- function(db, x) {
  infinity <- if (db$dialect == "sqlite") "9e999" else "'Infinity'"
  text <- sprintf("CAST(%s AS %s)", sprintf("%.17e", x), db$double)
  text[is.infinite(x)] <- sprintf("CAST(%s AS %s)", infinity, db$double)
  text[x == -Inf] <- sprintf("(-%s)", text[x == -Inf])
  text
}

# A list to select, from SQL that is named with its aliases.
select_sql <- function(selected, aliases = names(selected)) {
  toString(paste(selected, "AS", aliases))
}

case_sql <- function(conditions, results, otherwise = "NULL") {
  if (length(conditions) == 0) {
    return(as.character(otherwise))
  }
  branches <- paste("WHEN", conditions, "THEN", results, collapse = " ")
  paste("CASE", branches, "ELSE", otherwise, "END")
}

# Drivers disagree on how to return a 64-bit sum, but not a double.
sum_sql <- function(db, x = "weight") {
  sprintf("CAST(COALESCE(SUM(%s), 0) AS %s)", x, db$double)
}

# Selects the rows of each of `n` populations as `n1`, `n2` and so on.
sizes_sql <- function(db, n) {
  sums <- sum_sql(db, sprintf("CASE WHEN population = %d THEN weight END", seq_len(n)))
  select_sql(sums, paste0("n", seq_len(n)))
}

# A dplyr expression for a column as rules compare it: text as text, and all else as the double that
# R would hold, with NULL for NaN. `cells` are some of its values, as the driver gives them.
value_expr <- function(db, name, cells, kind) {
  cast <- function(x, type) call("CAST", call("%AS%", x, dbplyr::sql(type)))
  as_double <- function(x) cast(x, db$double)
  x <- sym(name)
  if (kind == "text") {
    is_bare <- is.character(cells) && !is.object(cells)
    return(if (is_bare) x else cast(x, if (db$dialect == "spark") "STRING" else "TEXT"))
  }
  if (db$dialect == "sqlite") {
    return(as_double(x))
  }
  is_spark <- db$dialect == "spark"
  seconds <- call("DATE_PART", "epoch", x)
  switch(kind,
    logical = cast(x, "INTEGER"),
    date = if (is_spark) call("UNIX_DATE", x) else call("/", seconds, 86400L),
    time = if (is_spark) call("/", as_double(call("UNIX_MICROS", x)), 1000000L) else seconds,
    # PostgreSQL sends numbers as text, so R reads a 4-byte 0.1 as 0.1.
    call(
      "NULLIF", as_double(if (db$dialect == "postgres") cast(x, "TEXT") else x), as_double("NaN")
    )
  )
}

expr_sql <- function(db, expr) {
  paste0("(", dbplyr::translate_sql(!!expr, con = db$con, window = FALSE), ")")
}

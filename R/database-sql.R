# All that druid says to a database goes through here. Users' names and text are quoted by dbplyr.

is_lazy_table <- function(x) {
  inherits(x, "tbl_sql")
}

# A connection, with its dialect and what its queries need to report progress and errors.
database_of <- function(table, engine, call) {
  con <- dbplyr::remote_con(table)
  db <- c(dialect_of(con), list(con = con, engine = engine, call = call))
  db$remembered <- new_environment()
  db$quoted_alias <- sub("x", "\\1", with_database(db, name_sql(db, "x")), fixed = TRUE)
  db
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

# sprintf(), with each [alias] in the template quoted, since some engines upper-case a bare one.
write_sql <- function(db, template, ...) {
  template <- gsub("\\s*\n\\s*", " ", template)
  sprintf(gsub("\\[(\\w+)\\]", db$quoted_alias, template), ...)
}

# Runs a query whose result is small.
ask <- function(db, template, ...) {
  query <- write_sql(db, template, ...)
  run <- if (db$dialect == "spark") ask_spark else DBI::dbGetQuery
  with_database(db, run(db$con, query))
}

# sparklyr's DBI methods take a ? or ' in a quoted name for a parameter or for text.
ask_spark <- function(con, query) {
  result <- sparklyr::invoke(sparklyr::spark_session(con), "sql", query)
  as.data.frame(sparklyr::sdf_collect(result))
}

ask_first <- function(db, selected, from, n, distinct = FALSE) {
  ask(db, "%s", first_rows_sql(db, selected, from, n, distinct))
}

first_rows_sql <- function(db, selected, from, n, distinct = FALSE) {
  as.character(dbplyr::sql_query_select(
    db$con, dbplyr::sql(selected), dbplyr::sql(from),
    limit = as.integer(min(n, .Machine$integer.max)), distinct = distinct
  ))
}

# Hands the result to `receive()` a chunk at a time, until that returns FALSE.
ask_in_chunks <- function(db, query, receive) {
  if (db$dialect == "spark") {
    # sparklyr has no cursor.
    return(receive(ask(db, "%s", query)))
  }
  chunk_rows <- 1e5
  result <- with_database(db, DBI::dbSendQuery(db$con, query))
  on.exit(with_database(db, DBI::dbClearResult(result)))
  repeat {
    chunk <- with_database(db, DBI::dbFetch(result, chunk_rows))
    if (nrow(chunk) == 0 || !receive(chunk)) break
  }
}

# The chosen columns of a lazy table, as something to select from. A query must select one.
table_sql <- function(db, table, names = colnames(table)) {
  names <- if (length(names) > 0) unique(names) else colnames(table)[[1]]
  chosen <- dplyr::select(dplyr::ungroup(table), tidyselect::all_of(names))
  write_sql(db, "(%s) AS [given]", with_database(db, dbplyr::sql_render(chosen, db$con)))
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
  quoted <- dbplyr::escape(text, collapse = NULL, parens = FALSE, con = db$con)
  sprintf(if (db$dialect == "sql_server") "N%s" else "%s", quoted)
}

cast_sql <- function(x, type) {
  sprintf("CAST(%s AS %s)", x, type)
}

double_sql <- function(db, x) {
  cast_sql(x, db$double)
}

# dbplyr would round to 15 digits.
number_sql <- function(db, x) {
  text <- double_sql(db, sprintf("%.17e", x))
  text[is.infinite(x)] <- double_sql(db, db$infinity)
  text[x == -Inf] <- sprintf("(-%s)", text[x == -Inf])
  text
}

literal_sql <- function(db, x) {
  if (is.character(x)) text_sql(db, x) else number_sql(db, as.double(x))
}

# `value` compared with each of `literals`, by one operator of SQL or by one for each.
compare_sql <- function(db, value, operator, literals) {
  tests <- sprintf("%s %s %s", value, operator, literal_sql(db, literals))
  if (is.na(db$infinity) && any(is_far <- is.infinite(literals))) {
    # The engine has no infinity, so all its numbers compare with that as 0 does with 1.
    far <- sprintf("0 * %s %s %.0f", value, operator, sign(literals))
    tests[is_far] <- far[is_far]
  }
  tests
}

among_sql <- function(db, value, literals) {
  held <- literals[!is.na(db$infinity) | !is.infinite(literals)]
  if (length(held) == 0) "1 = 0" else sprintf("%s IN (%s)", value, toString(literal_sql(db, held)))
}

# A list to select. By default the aliases are the names of `selected`, or else c1, c2 and so on.
select_sql <- function(db, selected, aliases = names(selected) %||% column_aliases(selected)) {
  toString(sprintf("%s AS %s", selected, name_sql(db, aliases)))
}

column_aliases <- function(columns) {
  sprintf("c%d", seq_along(columns))
}

case_sql <- function(conditions, results, otherwise = "NULL") {
  if (length(conditions) == 0) {
    return(as.character(otherwise))
  }
  branches <- paste("WHEN", conditions, "THEN", results, collapse = " ")
  paste("CASE", branches, "ELSE", otherwise, "END")
}

# Drivers disagree on how to return a 64-bit sum, but not a double.
sum_sql <- function(db, x = name_sql(db, "weight")) {
  double_sql(db, sprintf("COALESCE(SUM(%s), 0)", x))
}

# The number of rows of a group, which COUNT() gives soonest unless they are weighted.
size_sql <- function(db, is_weighted) {
  count <- if (db$dialect == "sql_server") "COUNT_BIG(*)" else "COUNT(*)"
  if (is_weighted) sum_sql(db) else double_sql(db, count)
}

# Selects the rows of each of `n` populations as `n1`, `n2` and so on.
sizes_sql <- function(db, n) {
  sums <- sum_sql(db, write_sql(db, "CASE WHEN [population] = %d THEN [weight] END", seq_len(n)))
  select_sql(db, sums, paste0("n", seq_len(n)))
}

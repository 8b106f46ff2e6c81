#' Rules as dplyr expressions for a database table
#'
#' `rule_exprs()` turns rule text into expressions that `dplyr::filter()` and `dplyr::mutate()` run
#' in the database. Each is true in just the rows where the text, as R code, would be `TRUE` on the
#' collected table. Numbers are compared to the last bit, `NULL` and `NaN` are missing, and
#' `%in% NA` finds them. Text is compared by its bytes, whatever the column's collation.
#'
#' @param text Bodies or heads in the syntax of [evaluate_rules()], a table of rules, or a
#'   classifier. The text is never evaluated.
#' @param data A lazy table from dbplyr or sparklyr. The expressions are written for the types of
#'   its columns.
#' @inheritParams rule_matrix
#' @return A list with an expression for each rule, to inject with `!!` or `!!!`.
#' @seealso `vignette("databases", package = "druid")`
#' @export
#' @examplesIf rlang::is_installed(c("dbplyr", "RSQLite"))
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' flowers <- dplyr::copy_to(con, iris)
#' conditions <- rule_exprs(c("Petal.Length >= 5", 'Species == "versicolor"'), flowers)
#' dplyr::filter(flowers, !!!conditions)
#' DBI::dbDisconnect(con)
rule_exprs <- function(text, data, ..., part = NULL) {
  check_no_dots(...)
  call <- current_env()
  rules <- read_rules(text, part, "text", call)
  if (!is_lazy_table(data)) {
    stop_argument(data, "data", "a lazy table from dbplyr or sparklyr", call)
  }
  db <- database_of(data, NULL, call)
  readings <- read_rule_columns(db, rules, data, "data")
  terms <- rules$terms
  exprs <- Map(function(name, operator, literal) {
    term_expr(db, name, readings[[match(name, unique(terms$column))]], operator, literal)
  }, terms$column, terms$operator, terms$value)
  uses <- split(unname(exprs)[rules$term], factor(rule_of_use(rules), seq_along(rules$length)))
  conditions <- lapply(unname(uses), function(own) {
    if (length(own) == 0) quote(1L == 1L) else Reduce(function(a, b) call("&", a, b), own)
  })
  set_names(conditions, if (is.atomic(text)) names(text))
}

# A term's SQL around its column as a symbol, which dbplyr follows through a rename or a join. It
# writes the operator `% %` as a space.
term_expr <- function(db, name, reading, operator, literal) {
  mark <- "\001"
  while (any(grepl(mark, literal, fixed = TRUE))) mark <- paste0(mark, "\002")
  # A collation is quoted as a column is.
  quoted <- paste0("(?<!COLLATE )", gsub("(\\W)", "\\\\\\1", name_sql(db, name), perl = TRUE))
  value <- gsub(quoted, mark, reading$sql, perl = TRUE)
  sql <- sprintf("(%s)", term_sql(db, value, reading, operator, literal))
  pieces <- lapply(strsplit(sql, mark, fixed = TRUE)[[1]], dbplyr::sql)
  Reduce(function(a, b) call("% %", call("% %", a, sym(name)), b), pieces)
}

# The reading of each column of `rules`, with its `kind`. Refuses what could not be compared in R.
read_rule_columns <- function(db, rules, table, arg) {
  names <- unique(rules$terms$column)
  find_columns(names, set_names(colnames(table)), arg, db$call)
  Map(function(reading, name) {
    column <- lazy_column(reading, name, arg, db$call)
    refuse <- function(problem) {
      known <- sprintf("%s WHERE %s IS NOT NULL", table_sql(db, table, name), reading$sql)
      first <- as_collected(ask_first(db, select_sql(db, reading$sql), known, 1)[[1]], reading)
      refuser(list(read_column(first, name, arg, db$call)), name, arg, db$call)(problem)
    }
    comparable_literals(column, lapply(rules$terms, `[`, rules$terms$column == name), refuse)
    c(reading, list(kind = column$kind, units = column$units))
  }, read_lazy_columns(db, table, names, arg), names)
}

# A condition for each rule. `values` is the SQL for each of its columns.
rule_sql <- function(db, rules, readings, values) {
  terms <- rules$terms
  column <- match(terms$column, unique(terms$column))
  tests <- vapply(seq_along(column), function(t) {
    i <- column[[t]]
    term_sql(db, values[[i]], readings[[i]], terms$operator[[t]], terms$value[[t]])
  }, "")
  cpp_join_runs(tests, rules$term, rules$length, " AND ", "1 = 1")
}

term_sql <- function(db, value, reading, operator, literal) {
  is_missing <- paste(value, "IS NULL")
  is_known <- paste(value, "IS NOT NULL")
  if (operator %in% c("is.na", "!is.na")) {
    return(if (operator == "is.na") is_missing else is_known)
  }
  known <- known_literals(list(literal), reading$kind, reading$units)
  if (length(known) == 0) {
    # Only NA was named, or the column has no values.
    return(if (anyNA(literal)) is_missing else "1 = 0")
  }
  if (operator != "%in%") {
    return(compare_sql(db, value, switch(operator, "==" = "=", "!=" = "<>", operator), known))
  }
  # R's %in% is never NA.
  otherwise <- if (anyNA(literal)) paste("OR", is_missing) else paste("AND", is_known)
  sprintf("(%s %s)", among_sql(db, value, known), otherwise)
}

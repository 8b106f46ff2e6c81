#' Rules as dplyr expressions for a database table
#'
#' `rule_exprs()` turns rule text into expressions that `dplyr::filter()` and `dplyr::mutate()` run
#' in the database. Each is true in just the rows where the text, as R code, would be `TRUE` on the
#' collected table. Numbers are compared to the last bit, `NULL` and `NaN` are missing, and
#' `%in% NA` finds them. Text is compared by the column's own collation.
#'
#' @param text Bodies or heads in the syntax of [evaluate_rules()], a table of rules, or a
#'   classifier. The text is never evaluated.
#' @param data A lazy table from dbplyr or sparklyr. A few of its rows are read, to learn the types
#'   of the columns.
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
  exprs <- lazy_rule_exprs(database_of(data, NULL, call), rules, data, "data")
  set_names(exprs, if (is.atomic(text)) names(text))
}

lazy_rule_exprs <- function(db, rules, table, arg) {
  names <- unique(rules$terms$column)
  find_columns(names, set_names(colnames(table)), arg, db$call)
  source <- list(db = db, names = names)
  if (length(names) > 0) {
    source$from <- paste0("(", part_sql(db, list(lazy = table), names), ") AS source")
  }
  exprs <- vector("list", length(rules$terms$column))
  for (i in seq_along(names)) {
    own <- which(rules$terms$column == names[[i]])
    terms <- lapply(rules$terms, `[`, own)
    column <- lazy_column(source, i)
    # Refuses what could not be compared in R.
    comparable_literals(column, terms, refuser(list(column), names[[i]], arg, db$call))
    value <- value_expr(db, names[[i]], column$cells, column$kind)
    exprs[own] <- Map(
      function(operator, literal) term_expr(db, value, column$kind, operator, literal),
      terms$operator, terms$value
    )
  }
  uses <- split(exprs[rules$term], factor(rule_of_use(rules), seq_along(rules$length)))
  lapply(unname(uses), function(own) {
    if (length(own) == 0) quote(1L == 1L) else Reduce(function(a, b) call("&", a, b), own)
  })
}

term_expr <- function(db, value, kind, operator, literal) {
  is_missing <- call("is.na", value)
  if (operator %in% c("is.na", "!is.na")) {
    return(if (operator == "is.na") is_missing else call("!", is_missing))
  }
  known <- known_literals(list(literal), kind)
  if (length(known) == 0) {
    # Only NA was named, or the column has no values and so no type.
    return(if (anyNA(literal)) is_missing else quote(1L == 0L))
  }
  quoted <- if (kind == "text") text_sql(db, known) else number_sql(db, known)
  operand <- dbplyr::sql(paste0("(", toString(quoted), ")"))
  if (operator != "%in%") {
    return(call(operator, value, operand))
  }
  # R's %in% is never NA.
  is_among <- call("%IN%", value, operand)
  if (anyNA(literal)) expr((!!is_among | !!is_missing)) else expr((!!is_among & !(!!is_missing)))
}

# predict_types() in the database: a lazy table of the predictions, and then the columns `keep`.
predict_lazily <- function(model, table, types, call, keep = character()) {
  check_classifier(model, call)
  db <- database_of(table, NULL, call)
  bodies <- lazy_rule_exprs(db, parse_rules(model$rules$body, call = call), table, "new_data")
  fires <- vapply(bodies, expr_sql, "", db = db)
  scores <- c(first_rule = case_sql(fires, seq_along(fires), length(fires) + 1L))
  if (model$conflict != "first") {
    scores <- c(scores, vote_sql(db, model, fires))
  }
  predictions <- unlist(lapply(types, function(type) {
    switch(type,
      class = c(.pred_class = class_sql(db, model)),
      prob = set_names(probability_sql(db, model), paste0(".pred_", model$outcome$levels)),
      rule = c(.pred_rule = "first_rule")
    )
  }))
  keep <- setdiff(keep, names(predictions))
  inner <- c(scores, set_names(name_sql(db, keep), column_aliases(keep)))
  aliases <- name_sql(db, c(names(predictions), keep))
  query <- paste(
    "SELECT", select_sql(c(predictions, column_aliases(keep)), aliases),
    "FROM (SELECT", select_sql(inner), "FROM", table_sql(db, table), ") AS scored"
  )
  with_database(db, dplyr::tbl(db$con, dbplyr::sql(query)))
}

vote_names <- function(model) {
  paste0("votes", seq_along(model$outcome$levels))
}

# Each class's votes, added in the order of the rules as in R, so that ties fall the same way.
vote_sql <- function(db, model, fires) {
  votes <- rule_votes(model)
  vapply(set_names(seq_len(ncol(votes)), vote_names(model)), function(k) {
    cast <- votes[, k] != 0
    terms <- sprintf("CASE WHEN %s THEN %s ELSE 0 END", fires[cast], number_sql(db, votes[cast, k]))
    paste(c(number_sql(db, 0), terms), collapse = " + ")
  }, "")
}

by_first_rule_sql <- function(results) {
  case_sql(paste("first_rule =", seq_along(results)), results)
}

class_sql <- function(db, model) {
  labels <- text_sql(db, model$outcome$levels)
  classes <- rule_classes(model)
  if (model$conflict == "first") {
    return(by_first_rule_sql(labels[classes]))
  }
  priority <- class_priority(model)
  votes <- vote_names(model)
  wins <- vapply(votes[priority], function(own) paste(own, ">=", votes, collapse = " AND "), "")
  no_votes <- paste(paste(votes, collapse = " + "), "= 0")
  case_sql(c(no_votes, wins), labels[c(classes[[length(classes)]], priority)])
}

probability_sql <- function(db, model) {
  by_rule <- rule_probabilities(model)
  votes <- vote_names(model)
  total <- paste0("(", paste(votes, collapse = " + "), ")")
  by <- lapply(vote_shrinkage(model), number_sql, db = db)
  m <- sprintf("(%s + %s * %s)", by$fixed, by$rate, total)
  shrunk <- sprintf("(%s + %s * %s) / (%s + %s)", votes, m, by$prior, total, m)
  vapply(seq_along(votes), function(k) {
    shares <- number_sql(db, by_rule[, k])
    if (model$conflict == "first") {
      return(by_first_rule_sql(shares))
    }
    case_sql(paste(total, "= 0"), shares[[length(shares)]], shrunk[[k]])
  }, "")
}

#' Check whether rules are mutually exclusive and exhaustive
#'
#' Rules are *mutually exclusive* if no row satisfies two of them, and *exhaustive* if every row
#' satisfies one. Each is checked on the rows of `data`, and over all combinations of values.
#'
#' In those combinations, a factor takes each of its levels, text each value in `data`, a logical
#' column `TRUE` and `FALSE`, an integer or date column any whole number or day, and any other
#' numeric column any number. A column is also missing in some of them if it is somewhere in `data`.
#' The default rule of a classifier, or of its `tidy()` table, is left out.
#'
#' @inheritParams rule_quality
#' @param rules A data frame with a `body` column of [rule text][evaluate_rules], or a classifier.
#' @param budget The most comparisons of a rule with a value that a check over all combinations may
#'   make. Its answer is `"unknown"` if that is too few.
#' @return A tibble with a row for each `property` (`"exclusive"`, `"exhaustive"`) and `scope`
#'   (`"data"`, `"all"`). `answer` is `"yes"`, `"no"` or `"unknown"`. Where it is `"no"`, `example`
#'   holds a counter-example as a tibble of one row, `rules` holds the numbers of the rules that
#'   cover it, and, for the data, `row` is its row number.
#' @examples
#' rules <- data.frame(body = c("Petal.Length < 2", "Petal.Length >= 2.5"))
#' checks <- check_rules(rules, iris)
#' checks
#' checks$example[[4]]
#' @export
check_rules <- function(rules, data, ..., budget = 1e8, threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  check_whole(budget, 0, allow_infinite = TRUE)
  engine <- engine(threads)
  table <- read_rule_table(rules, call, heads = FALSE)
  numbers <- which(!table$is_default)
  # A search's rules share their bodies many times over.
  text <- unique(table$body[numbers])
  body_of <- match(table$body[numbers], text)
  bodies <- parse_rules(text)
  frame <- as_frame(data, "data", call)
  compiled <- compile_rules(bodies, one_frame(frame, "data"), engine, call)
  columns <- pick_columns(frame, scheme_names(compiled$schemes))

  n_fired <- cpp_sum_votes(compiled, matrix(as.double(tabulate(body_of, length(text)))), engine)
  rows <- c(match(TRUE, n_fired > 1), match(TRUE, n_fired == 0))
  on_data <- lapply(rows, function(row) list(known = TRUE, holds = is.na(row), example = row - 1))
  values <- possible_values(columns, compiled, bodies$terms)
  space <- with_columns(compiled, Map(
    function(x, scheme) encode_column(read_column(x, scheme$name, "data", call), scheme),
    values, compiled$schemes
  ), nrow(values))
  every_rule <- with_rules(space, pick_rules(bodies, body_of))
  overall <- lapply(c(TRUE, FALSE), cpp_check_space, compiled = every_rule, budget, engine)

  findings <- c(on_data, overall)
  examples <- Map(counter_example, findings, list(columns, columns, values, values))
  fired <- Map(function(finding, compiled) {
    if (!finding$known || finding$holds) {
      return(integer())
    }
    cell <- function(column, row) replace(column, "values", list(.subset(column$values, row)))
    example <- Map(cell, compiled$parts[[1]]$table$columns, finding$example + 1)
    numbers[body_of %in% cpp_fired_rules(with_columns(compiled, example, 1), engine)[[1]]]
  }, findings, list(compiled, compiled, space, space))
  tibble::tibble(
    property = rep(c("exclusive", "exhaustive"), 2),
    scope = rep(c("data", "all"), each = 2),
    answer = vapply(findings, function(x) c("unknown", "no", "yes")[1 + x$known + x$holds], ""),
    row = c(rows, NA, NA),
    rules = fired,
    example = examples
  )
}

with_columns <- function(compiled, columns, n_rows) {
  replace(compiled, "parts", list(list(encoded_part(columns, n_rows))))
}

counter_example <- function(finding, columns) {
  if (finding$known && !finding$holds) {
    tibble::new_tibble(Map(vctrs::vec_slice, columns, finding$example + 1), nrow = 1L)
  }
}

# A frame whose columns each hold every value that the rules could tell apart, repeated to fit.
possible_values <- function(columns, compiled, terms) {
  values <- Map(function(x, column, scheme) {
    own <- terms$value[terms$column == scheme$name]
    literals <- lapply(own, comparable_value, scheme$kind, scheme$units)
    column_values(x, column, scheme, if (!any(vapply(literals, is.null, NA))) unlist(literals))
  }, columns, compiled$parts[[1]]$table$columns, compiled$schemes)
  n <- max(lengths(values), 1L)
  new_data_frame(lapply(values, function(x) x[rep_len(seq_along(x), n)]), n = n)
}

column_values <- function(x, column, scheme, points) {
  known <- switch(column$kind,
    text = if (is.factor(x)) {
      structure(seq_along(levels(x)), levels = levels(x), class = class(x))
    } else {
      used_labels(column)
    },
    logical = if (is_blank(column) && is.null(points)) logical() else c(FALSE, TRUE),
    number = numbers_around(points, is.integer(column$values)),
    date = .Date(numbers_around(points, whole = TRUE)),
    time = .POSIXct(numbers_around(points, whole = FALSE), scheme$zone),
    duration = .difftime(numbers_around(points, whole = FALSE), "secs")
  )
  if (column$kind == "text" && is.null(scheme$orders)) {
    # One label stands for all that no rule names.
    known <- known[!duplicated(match(text_key(as.character(known)), c(NA, points)))]
  }
  has_missing <- anyNA(unclass(column$values)) || length(known) == 0
  known[c(seq_along(known), if (has_missing) NA_integer_)]
}

# The finite `points`, and a number in each gap around them.
numbers_around <- function(points, whole) {
  points <- if (any(is.finite(points))) sort(unique(points[is.finite(points)])) else 0
  if (whole) {
    return(sort(unique(c(ceiling(points) - 1, floor(points), floor(points) + 1))))
  }
  ends <- range(points) + c(-1, 1) * pmax(abs(range(points)), 1)
  sort(c(points, ends, points[-1] / 2 + points[-length(points)] / 2))
}

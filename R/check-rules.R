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
#' @param rules A data frame with a `body` column as for [rule_classifier()], or a classifier.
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
  bodies <- table$body[!table$is_default]
  frame <- as_frame(data, "data", call)
  compiled <- compile_bodies(bodies, frame, "data", call)
  columns <- pick_columns(frame, compiled$names)

  n_fired <- cpp_sum_votes(compiled, matrix(1, length(bodies), 1), engine)
  rows <- c(match(TRUE, n_fired > 1), match(TRUE, n_fired == 0))
  on_data <- lapply(rows, function(row) list(known = TRUE, holds = is.na(row), example = row - 1))
  values <- possible_values(columns, parse_rules(bodies), call)
  space <- compile_bodies(bodies, values, "data", call)
  overall <- lapply(c(TRUE, FALSE), cpp_check_space, compiled = space, budget, engine)

  findings <- c(on_data, overall)
  examples <- Map(counter_example, findings, list(columns, columns, values, values))
  fired <- lapply(examples, function(example) {
    if (is.null(example)) {
      return(integer())
    }
    covering <- cpp_fired_rules(compile_bodies(bodies, example, "data", call), engine)
    which(!table$is_default)[covering[[1]]]
  })
  tibble::tibble(
    property = rep(c("exclusive", "exhaustive"), 2),
    scope = rep(c("data", "all"), each = 2),
    answer = vapply(findings, function(x) c("unknown", "no", "yes")[1 + x$known + x$holds], ""),
    row = c(rows, NA, NA),
    rules = fired,
    example = examples
  )
}

counter_example <- function(finding, columns) {
  if (finding$known && !finding$holds) {
    tibble::new_tibble(Map(vctrs::vec_slice, columns, finding$example + 1), nrow = 1L)
  }
}

# A frame whose columns each hold every value that the rules could tell apart, repeated to fit.
possible_values <- function(columns, parsed, call) {
  values <- Map(
    function(x, name) {
      column <- read_column(x, name, "data", call)
      terms <- parsed$value[parsed$column == name]
      points <- comparable_values(terms, column, needs_order = FALSE)
      column_values(x, column, points)
    },
    columns, names(columns)
  )
  n <- max(lengths(values), 1L)
  vctrs::new_data_frame(lapply(values, function(x) x[rep_len(seq_along(x), n)]), n = n)
}

column_values <- function(x, column, points) {
  known <- switch(column$kind,
    text = if (is.factor(x)) {
      structure(seq_along(levels(x)), levels = levels(x), class = class(x))
    } else {
      used_labels(column)
    },
    logical = if (is_blank(column) && is.null(points)) logical() else c(FALSE, TRUE),
    number = numbers_around(points, is.integer(column$values)),
    date = .Date(numbers_around(points, whole = TRUE)),
    time = .POSIXct(numbers_around(points, whole = FALSE), column$zone)
  )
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

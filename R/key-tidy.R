#' Key differences as tibbles
#'
#' `tidy()` gives a row for each finding and population, and `glance()` one row for the search.
#'
#' @param x A result of [key_differences()], or some of its rows.
#' @param ... Must be empty.
#' @param level The confidence level. Intervals are widened for the search, as `p_adjusted` is.
#' @return `tidy()` has:
#' * `finding`, `body`, `head` and `population`.
#' * `cases` and `hits`, which count rows; a numeric outcome has no hits.
#' * `estimate`, the head's share of the cases or the outcome's mean, with its `std.error`,
#'   `conf.low` and `conf.high`; and `elsewhere`, the same outside the body.
#' * `p_adjusted`.
#' * With more than two populations, `stands_out`.
#' * With an outcome, `adjusted_effect` and its `effect_low` and `effect_high`; `effect_elsewhere`;
#'   and whether the segment is a `reversal`.
#'
#' `glance()` has the numbers of `findings`, `populations`, rows (`nobs`), `columns` and `clusters`;
#' `alpha`; whether `more` significant findings remain; and `auc`, the area under the ROC curve of a
#' logistic model on all the findings. That is measured on the rows that they were found in, leaves
#' out any column that was set aside, and is `NA` with an outcome.
#' @examples
#' found <- key_differences(as.data.frame(Titanic), by = Survived, counts = Freq)
#' tidy(found)
#' glance(found)
#' @export
tidy.druid_differences <- function(x, ..., level = 0.95) {
  check_no_dots(...)
  check_differences(x)
  check_level(level)
  record <- record_of(x)
  numbers <- finding_numbers(x)
  details <- record$details[numbers]
  names <- shown_names(record)
  each <- function(get, type = as.double) {
    type(unlist(lapply(details, function(finding) rep_len(get(finding), length(names)))))
  }
  row <- rep(seq_along(numbers), each = length(names))
  adjusted <- function(end) each(function(x) effect_interval(x, "adjusted", record, level)[[end]])
  columns <- c(
    list(
      finding = numbers[row], body = x$body[row], head = x$head[row],
      population = rep(names, length(numbers)),
      cases = each(function(x) x$inside[, "cases"]),
      hits = if (has_shares(record)) each(function(x) x$inside[, "hits"]),
      estimate = each(function(x) x$inside[, "value"]),
      std.error = each(function(x) x$inside[, "error"]),
      conf.low = each(function(x) share_intervals(x, record, level)$lower),
      conf.high = each(function(x) share_intervals(x, record, level)$upper),
      elsewhere = each(function(x) x$outside[, "value"]),
      p_adjusted = x$p_adjusted[row],
      stands_out = if (length(names) > 2) {
        each(function(x) seq_along(names) %in% standing_out(x, record), as.logical)
      }
    ),
    if (!is.null(record$outcome)) {
      list(
        adjusted_effect = x$adjusted_effect[row], effect_low = adjusted("lower"),
        effect_high = adjusted("upper"),
        effect_elsewhere = each(function(x) {
          if (x$length > 0) effect_interval(x, "elsewhere", record)$effect else NA
        }),
        reversal = each(function(x) is_reversal(x, record), as.logical)
      )
    }
  )
  tibble::new_tibble(Filter(Negate(is.null), columns), nrow = length(row))
}

#' @rdname tidy.druid_differences
#' @export
glance.druid_differences <- function(x, ...) {
  check_no_dots(...)
  check_differences(x)
  record <- record_of(x)
  is_whole <- nrow(x) == nrow(record$table)
  tibble::tibble(
    findings = nrow(x),
    populations = length(record$populations),
    nobs = sum(record$sizes),
    columns = nrow(record$column_figures),
    clusters = record$n_clusters %||% NA_integer_,
    alpha = record$alpha,
    more = record$has_more || !is_whole,
    auc = (if (is_whole) record$auc) %||% NA_real_
  )
}

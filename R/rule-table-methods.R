#' Work with a table of rules
#'
#' A `druid_rules` table is a tibble with a record of the comparison that it came from. It stays
#' one when you filter, sort or add columns, with dplyr, vctrs or base R. It becomes a plain tibble
#' when one of its own columns is lost or changed, or when it gains a row from elsewhere, since the
#' record would then be untrue. [saveRDS()] keeps everything. [utils::write.csv()] keeps the
#' columns, and [evaluate_rules()] and [rule_matrix()] accept what is read back.
#'
#' A table saved by druid 0.1.0 keeps its figures. Its `p_adjusted` has one factor for bodies of
#' every length, and its `p_body` tests confidences, not the gap, so no rule with a body is shown as
#' having full evidence. [evaluate_rules()] and [distinct_rules()] test the gap afresh.
#'
#' @name druid_rules
#' @seealso [mentions()] to filter rules by column.
#' @examples
#' rules <- druid(as.data.frame(Titanic), by = Survived, counts = Freq)
#' rules[rules$power > 0.8, ]
#' rules[c("body", "head", "power")]
NULL

as_plain_table <- function(x) {
  attr(x, "druid") <- NULL
  class(x) <- setdiff(class(x), c("druid_differences", "druid_rules"))
  x
}

# `x` as a rule table with `record`, if it can still be one.
restore_rules <- function(x, record) {
  if (!is.data.frame(x)) {
    return(x)
  }
  if (identical(record$origin, "key")) {
    return(restore_differences(x, record))
  }
  attr(x, "druid") <- record
  if (!is_rule_table(x, record)) {
    return(as_plain_table(x))
  }
  class(x) <- union("druid_rules", class(x))
  x
}

#' @export
`[.druid_rules` <- function(x, ...) {
  restore_rules(NextMethod(), record_of(x))
}

#' @export
`[<-.druid_rules` <- function(x, ..., value) {
  restore_rules(NextMethod(), record_of(x))
}

#' @export
`[[<-.druid_rules` <- `[<-.druid_rules`

#' @export
`$<-.druid_rules` <- function(x, name, value) { # nolint: object_name_linter.
  restore_rules(NextMethod(), record_of(x))
}

#' @export
`names<-.druid_rules` <- function(x, value) {
  restore_rules(NextMethod(), record_of(x))
}

#' @export
as_tibble.druid_rules <- function(x, ...) {
  as_tibble(as_plain_table(x), ...)
}

#' @export
rbind.druid_rules <- function(..., deparse.level = 1) { # nolint: object_name_linter.
  parts <- Filter(Negate(is.null), list(...))
  plain <- lapply(parts, function(part) if (is.data.frame(part)) as_plain_table(part) else part)
  bound <- do.call(rbind, c(plain, deparse.level = deparse.level))
  restore_rules(bound, record_of(parts[[1]]))
}

#' @exportS3Method dplyr::dplyr_reconstruct
dplyr_reconstruct.druid_rules <- function(data, template) { # nolint: object_name_linter.
  restore_rules(tibble::new_tibble(data, nrow = nrow(data)), record_of(template))
}

#' @exportS3Method vctrs::vec_restore
vec_restore.druid_rules <- function(x, to, ...) { # nolint: object_name_linter.
  restore_rules(x, record_of(to))
}

#' A table of rules as plain tibbles
#'
#' `tidy()` gives the rules without their record. `glance()` gives that record in one row.
#'
#' @param x A result of [druid()], [distinct_rules()] or [evaluate_rules()].
#' @param ... Must be empty.
#' @return `glance()` has the names and sizes of the populations (`population1`, `size1` and so on),
#'   the number of `rules` and of those that are `significant`, `n_tests`, and for a search its
#'   `max_length`, whether it was `complete`, and `n_discriminating`.
#' @export
#' @examples
#' glance(druid(mtcars, by = am))
tidy.druid_rules <- function(x, ...) {
  check_no_dots(...)
  as_tibble(x)
}

#' @rdname tidy.druid_rules
#' @export
glance.druid_rules <- function(x, ...) {
  check_no_dots(...)
  check_rule_table(x)
  record <- record_of(x)
  names <- shown_names(record)
  tibble::tibble(
    population1 = names[[1]], population2 = names[[2]],
    size1 = record$sizes[[1]], size2 = record$sizes[[2]],
    rules = nrow(x), significant = sum(is_significant(x)), n_tests = as.double(record$n_tests),
    max_length = record$max_length %||% NA_real_, complete = record$complete %||% NA,
    n_discriminating = record$n_discriminating %||% NA_real_
  )
}

#' Name the populations
#'
#' [druid()] and [evaluate_rules()] name the populations after their data frames, or after the
#' values of `by`. This gives them other names in printing, summaries and plots.
#'
#' @param rules A result of [druid()], [key_differences()], [distinct_rules()] or
#'   [evaluate_rules()].
#' @param names Different strings, one for each population in order.
#' @return `rules`, with the new names.
#' @export
#' @examples
#' rules <- druid(mtcars, by = am)
#' name_populations(rules, c("automatic", "manual"))
name_populations <- function(rules, names) {
  if (is.null(finding_numbers(rules))) {
    check_rule_table(rules)
  }
  n <- length(record_of(rules)$populations)
  if (!is.character(names) || length(names) != n || anyNA(names) || anyDuplicated(names) > 0) {
    stop_argument(names, "names", paste(n, "different strings"), current_env())
  }
  attr(rules, "druid") <- replace(record_of(rules), "labels", list(unname(names)))
  rules
}

#' Count given rules in two populations
#'
#' `evaluate_rules()` returns the table that [druid()] does, for rules that you give. Use it to
#' confirm mined rules on rows that the search never saw, or to test a rule of your own.
#'
#' @section Rule text:
#' A body or head is R code that compares columns with literal values, joined by `&`:
#'
#' * `==`, `!=` and `%in% c(...)`;
#' * `<`, `<=`, `>` and `>=`, on numbers, dates, times, durations and ordered factors;
#' * `is.na(x)` and `!is.na(x)`.
#'
#' A literal is a string, a number, `TRUE`, `FALSE`, `as.Date("2024-01-31")`,
#' `as.POSIXct("2024-01-31 09:30:00", tz = "UTC")`, `as.difftime(90, units = "mins")` or, for a time
#' of day, `as.difftime("09:30:00", units = "secs")`.
#'
#' Unusual names go between backticks. An empty body is `TRUE`, and a head names one column. The
#' text is parsed and never evaluated; any other code is an error.
#'
#' @param rules A data frame with `body` and `head` columns of text: a result of [druid()] or
#'   [key_differences()], one read back from a CSV file, or your own.
#' @param by <[`tidy-select`][tidyselect::language]> A column of `df1` that says which population
#'   each row belongs to. With one frame, it is by default the column that `rules` used.
#' @param groups The values of `by` to compare, as in [druid()]. By default, those that `rules` was
#'   found with, or else the only two, in the order of the C locale.
#' @param missing With `"omit"`, a row whose head is missing is not a case, unless the head itself
#'   tests for missing values. With `"level"`, it always is. The default is what `rules` was found
#'   with, as far as its record or its counts show, or else `"omit"`.
#' @inheritParams druid
#'
#' @section The correction:
#' `p_adjusted` and `p_body` are adjusted for the number of rules given, which holds only for rules
#' that were chosen without seeing these rows. If the rows give just the counts that `rules` came
#' with, they are taken to be the rows that were searched: the search's correction stands, and the
#' header says so. That needs the table's own figures, so keep its columns. Rows that only overlap
#' with those searched cannot be recognised.
#'
#' Key differences keep their own `p_adjusted` on the rows that they were found in. Their weights
#' and clusters are ignored, with a message.
#'
#' @return A `druid_rules` table, as from [druid()], with the rules in the order given. Where a rule
#'   has no case in a population, its confidence there and its power are `NA`. The populations keep
#'   the names that [name_populations()] gave them in `rules`, and frames that are not variables
#'   take its names.
#'
#'   One more column, `same_direction`, says whether the population with the higher confidence in
#'   `rules` still has the higher one. It is `NA` if `rules` has no `confidence1` and `confidence2`,
#'   or if there is nothing to compare. A CSV file does not say which group came first, so with `by`
#'   and fresh rows it needs `groups`.
#' @export
#' @examples
#' people <- as.data.frame(Titanic)
#' people <- people[rep(seq_len(nrow(people)), people$Freq), 1:4]
#' held_out <- seq_len(nrow(people)) %% 2 == 0
#'
#' rules <- druid(people[!held_out, ], by = Survived)
#' evaluate_rules(rules, people[held_out, ], by = Survived)
#'
#' own <- data.frame(body = 'Class %in% c("1st", "2nd")', head = 'Sex == "Female"')
#' evaluate_rules(own, people, by = Survived)
evaluate_rules <- function(rules, df1, df2, ...,
                           by = NULL,
                           groups = NULL,
                           missing = NULL,
                           counts = NULL,
                           threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  engine <- engine(threads)
  body <- rule_column(rules, "body")
  head <- rule_column(rules, "head")
  record <- if (is_rule_table(rules) || !is.null(finding_numbers(rules))) record_of(rules)
  check_countable(record, groups, call)
  stated <- missing %||% record$missing
  missing <- check_choice(stated %||% "omit", c("omit", "level"), "missing")
  given <- as_given(parse_pairs(body, head), head, missing, call)
  written <- list(substitute(df1), substitute(df2))
  roles <- list(counts = enquo(counts), by = enquo(by))
  populations <- read_like(record, df1, df2, roles, engine, call, groups, written)
  with_memory_advice(advice = "Evaluate fewer rules at a time.", call = call, {
    compiled <- compile_to_count(given$body, populations, engine, call)
    check_value_labels(record$value_labels, compiled$schemes, call)
    warn_about_rule_spellings(compiled, engine)
    counted <- count_figures(rules, compiled, given, engine)
    if (is.null(stated) && was_missing_a_level(rules, given, counted)) {
      missing <- "level"
      given$unknown <- keep_uses(given$unknown, NULL)
    }
    earlier <- earlier_count(rules, record, counted, populations)
    details <- c(list(missing = missing), inherited_correction(earlier, given))
    weighed <- weigh_given(compiled, given, details$corrections, engine)
    details$mirrors <- find_mirrors(head, given, compiled, engine)
  })
  details$labels <- inherited_labels(record, populations)
  details$mined <- mined_figures(rules, record)
  details$ignored <- ignored_design(record)
  n_tests <- earlier$record$n_tests %||% length(body)
  own <- rule_record("evaluation", populations, n_tests, compiled$schemes, details)
  columns <- keep_earlier_p(
    rule_columns(body, head, weighed$length, weighed$evidence, own), earlier
  )
  before <- earlier_direction(rules, record, earlier, populations, !is.null(groups))
  columns$same_direction <- direction_of(columns) == replace(before, before %in% 0, NA)
  new_rule_table(columns, own)
}

check_countable <- function(record, groups, call) {
  if (identical(record$origin, "key") && !has_shares(record)) {
    stop_druid("These key differences compare means, and a rule's head is a share.", "rules", call)
  }
  if (length(record$populations) > 2 && is.null(groups)) {
    stop_druid(
      "{.arg rules} compares {length(record$populations)} populations.
       Choose two with {.arg groups}.",
      "rules", call
    )
  }
}

# The design of key differences that a plain count leaves out.
ignored_design <- function(record) {
  ignored <- c(if (!is.null(record$weights)) "weights", if (!is.null(record$clusters)) "clusters")
  if (length(ignored) > 0) {
    inform_druid(
      "These rules were found with {ignored}, which {.fn evaluate_rules} ignores.", "design"
    )
  }
  ignored %||% record$ignored
}

# Names given to the populations hold for two frames, and for the same groups of the same column.
inherited_labels <- function(record, populations) {
  at <- match(populations$names, record$populations)
  if (is.null(populations$by)) {
    record$labels[if (anyNA(at)) 1:2 else at]
  } else if (identical(populations$by, record$by) && !anyNA(at)) {
    record$labels[at]
  }
}

warn_about_rule_spellings <- function(compiled, engine) {
  text <- pick_encoded(compiled, vapply(compiled$schemes, `[[`, "", "kind") == "text")
  # A factor's NA level is one more way to be missing.
  level_rows <- lapply(cpp_count_levels(text$parts, 2, engine), function(rows) {
    is_missing <- seq_len(nrow(rows)) >= nrow(rows) - 1
    rbind(rows[!is_missing, ], colSums(rows[is_missing, ]))
  })
  warn_about_spellings(text$schemes, level_rows)
}

direction_of <- function(table, at = 1:2) {
  shares <- lapply(paste0("confidence", at), function(name) .subset2(table, name))
  if (all(vapply(shares, is.numeric, NA))) sign(shares[[1]] - shares[[2]]) else NA
}

# The direction that each of `rules` had, between the `populations` as they now stand.
earlier_direction <- function(rules, record, earlier, populations, has_groups) {
  before <- direction_of(rules, places_in(record, populations))
  is_named <- !is.null(record$by) && all(populations$names %in% record$populations)
  if (is_named || is.null(populations$by) || all(is.na(before))) {
    return(before)
  }
  if (!is.null(earlier)) {
    return(ifelse(earlier$is_swapped, -before, before))
  }
  if (!has_groups) {
    inform_druid(
      c(
        "{.arg rules} does not record which group came first, so
         {.field same_direction} is {.code NA}.",
        i = "Give {.arg groups}, in the order in which the rules were found."
      ),
      "direction"
    )
  }
  if (has_groups) before else NA
}

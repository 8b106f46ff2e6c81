#' Intervals for the confidences of rules
#'
#' Gives Wilson's score interval for each of a rule's confidences, and Newcombe's hybrid score
#' interval for their difference.
#'
#' A search picks the rules whose gaps look largest, so their plain intervals are too narrow. For
#' rules from [druid()] the intervals are therefore widened as `p_adjusted` is: each is computed at
#' level `1 - (1 - level) / m`, where `m` is the factor for its length of body. Score
#' intervals are approximate, so near the boundary one can exclude 0 when `p_adjusted`, which is
#' exact, is not quite significant.
#'
#' @param object A result of [druid()], [distinct_rules()] or [evaluate_rules()], or of
#'   [key_differences()] on shares in two populations.
#' @param parm The rows to give intervals for. By default, all.
#' @param level The confidence level.
#' @param ... Must be empty.
#' @param adjust Whether to widen the intervals. By default they are widened on the rows that the
#'   rules were found in, and not on fresh ones, where `m` is the number of rules given.
#'
#' @return A tibble with a row for each rule: `body` and `head`; `confidence1`, `lower1`, `upper1`;
#'   the same for the second population; and `difference` (the first confidence less the second),
#'   `lower` and `upper`.
#' @references Newcombe, R. G. (1998). Interval estimation for the difference between independent
#'   proportions: comparison of eleven methods. *Statistics in Medicine*, 17, 873-890.
#' @importFrom stats confint
#' @export
#' @examples
#' rules <- druid(as.data.frame(Titanic), by = Survived, counts = Freq)
#' confint(rules)
confint.druid_rules <- function(object, parm, level = 0.95, ..., adjust = NULL) {
  check_no_dots(...)
  check_rule_table(object)
  check_level(level)
  record <- record_of(object)
  adjust <- adjust %||% (record$corrected_for != "given")
  check_flag(adjust)
  rules <- as.list(object)
  if (!missing(parm)) {
    rules <- lapply(rules, `[`, vctrs::vec_as_location(parm, nrow(object), arg = "parm"))
  }

  rule_intervals(rules, record, level, adjust)
}

rule_intervals <- function(rules, record, level, adjust) {
  correction <- if (adjust) pmin(correction_for(rules$length, record), .Machine$double.xmax) else 1
  z <- stats::qnorm(log((1 - level) / 2) - log(correction), lower.tail = FALSE, log.p = TRUE)
  newcombe_intervals(rules, z)
}

newcombe_intervals <- function(rules, z) {
  first <- wilson_interval(rules$confidence1, rules$cases1, z)
  second <- wilson_interval(rules$confidence2, rules$cases2, z)
  difference <- rules$confidence1 - rules$confidence2
  tibble::new_tibble(list(
    body = rules$body,
    head = rules$head,
    confidence1 = rules$confidence1,
    lower1 = first$lower,
    upper1 = first$upper,
    confidence2 = rules$confidence2,
    lower2 = second$lower,
    upper2 = second$upper,
    difference = difference,
    lower = difference - sqrt(first$below^2 + second$above^2),
    upper = difference + sqrt(first$above^2 + second$below^2)
  ), nrow = length(difference))
}

wilson_interval <- function(share, n, z) {
  centre <- (n * share + z^2 / 2) / (n + z^2)
  reach <- z * sqrt(n * share * (1 - share) + z^2 / 4) / (n + z^2)
  # Rounding must not move an end that is exactly 0 or 1.
  lower <- replace(centre - reach, share %in% 0, 0)
  upper <- replace(centre + reach, share %in% 1, 1)
  list(lower = lower, upper = upper, below = share - lower, above = upper - share)
}

# Intervals for the findings of key_differences(). Each is widened as its p-value is: a finding was
# picked because its gap looked large.

finding_tail <- function(finding, level, adjust = TRUE) {
  log((1 - level) / 2) - if (adjust) finding$price else 0
}

# The number of independent rows that would give each of some `shares` its standard error.
effective_cases <- function(shares, record) {
  cases <- shares[, "cases"]
  if (is.null(record$weights) && is.null(record$clusters)) {
    return(cases)
  }
  implied <- shares[, "value"] * (1 - shares[, "value"]) / shares[, "error"]^2
  # A share of none or all has no error to go by.
  fewest <- pmin(cases * record$effective_sizes / record$sizes, record$cluster_counts %||% Inf)
  pmin(cases, ifelse(is.finite(implied), implied, fewest))
}

# Wilson's for a share, and the normal one for a mean.
share_intervals <- function(finding, record, level = 0.95, adjust = TRUE) {
  z <- stats::qnorm(finding_tail(finding, level, adjust), lower.tail = FALSE, log.p = TRUE)
  shares <- finding$inside
  if (has_shares(record)) {
    return(wilson_interval(shares[, "value"], effective_cases(shares, record), z))
  }
  lower <- shares[, "value"] - z * shares[, "error"]
  list(
    lower = if (is_ratio(record)) pmax(lower, 0) else lower,
    upper = shares[, "value"] + z * shares[, "error"]
  )
}

# The `effect`, `lower` and `upper` of a segment's "raw", "adjusted" or "elsewhere" estimate, and
# its `sign`, which is 0 if the interval covers no effect.
effect_interval <- function(finding, which, record, level = 1 - record$alpha) {
  estimate <- finding$estimates[which, ]
  raw <- raw_effect(finding[[if (which == "elsewhere") "outside" else "inside"]][, "value"], record)
  reach <- estimate[["error"]] *
    stats::qt(finding_tail(finding, level), estimate[["degrees"]], lower.tail = FALSE, log.p = TRUE)
  ends <- if (is.finite(raw)) estimate[["value"]] + c(0, -reach, reach) else c(raw, NA, NA)
  sign <- if (isTRUE(ends[[2]] * ends[[3]] > 0)) sign(ends[[1]]) else 0
  if (is_ratio(record)) ends <- exp(ends)
  list(effect = ends[[1]], lower = ends[[2]], upper = ends[[3]], sign = sign)
}

# Whether a segment's gap runs against the gap elsewhere, or against the overall one.
is_reversal <- function(finding, record) {
  others <- c(
    effect_interval(finding, "elsewhere", record)$sign,
    effect_interval(record$details[[1]], "raw", record)$sign
  )
  finding$length > 0 && any(effect_interval(finding, "adjusted", record)$sign * others < 0)
}

# The populations whose shares stand apart, the furthest first. They are taken off one at a time,
# until none differs from those left. If that takes half of them, the rest are no norm, and none
# does.
standing_out <- function(finding, record) {
  cases <- effective_cases(finding$inside, record)
  hits <- cases * finding$inside[, "value"]
  left <- which(cases > 0 & !is.na(hits))
  n <- length(left)
  log_likelihood <- function(hits, cases) {
    part <- function(x) ifelse(x > 0, x * log(pmax(x, 0) / cases), 0)
    part(hits) + part(cases - hits)
  }
  least <- stats::qchisq(record$alpha / (10 * n), 1, lower.tail = FALSE)
  out <- integer()
  while (length(left) > 1) {
    all <- c(sum(hits[left]), sum(cases[left]))
    ratios <- 2 * (log_likelihood(hits[left], cases[left]) - log_likelihood(all[[1]], all[[2]]) +
                     log_likelihood(all[[1]] - hits[left], all[[2]] - cases[left]))
    if (max(ratios) < least) break
    out <- c(out, left[[which.max(ratios)]])
    left <- setdiff(left, out)
  }
  if (2 * length(out) < n) out else integer()
}

#' @export
confint.druid_differences <- function(object, parm, level = 0.95, ..., adjust = NULL) {
  check_no_dots(...)
  check_differences(object)
  check_level(level)
  adjust <- adjust %||% TRUE
  check_flag(adjust)
  record <- record_of(object)
  if (length(record$populations) > 2 || !has_shares(record)) {
    stop_druid(
      "{.fn confint} compares two shares. {.fn tidy} gives an interval for each population.",
      "rules", current_env()
    )
  }
  rows <- if (missing(parm)) {
    seq_len(nrow(object))
  } else {
    vctrs::vec_as_location(parm, nrow(object), arg = "parm")
  }
  details <- record$details[finding_numbers(object)[rows]]
  cases <- vapply(details, function(x) effective_cases(x$inside, record), numeric(2))
  rules <- lapply(as.list(object), `[`, rows)
  rules[c("cases1", "cases2")] <- list(cases[1, ], cases[2, ])
  tails <- vapply(details, finding_tail, 1, level, adjust)
  newcombe_intervals(rules, stats::qnorm(tails, lower.tail = FALSE, log.p = TRUE))
}

#' The few differences that matter
#'
#' `key_differences()` answers "how do these tables differ?" in about ten lines, with no thresholds
#' to guess. Each line is significant, and shows a difference that the lines above it do not account
#' for. With an `outcome`, it asks instead how large the gap in that outcome is, and where it
#' differs.
#'
#' @details
#' A finding is a rule, as in [druid()]: among the rows where its `body` holds, its `head` is
#' likelier in one population than in another. Most bodies are `TRUE`, for all rows.
#'
#' * **Conditions are searched**: a label, a set of labels, a run of an ordered factor's levels, a
#'   threshold or an interval at round numbers, a sentinel such as 99999, or being missing. There is
#'   no least support.
#' * **One fact, one line.** A shifted column is one finding. A column that differs only because it
#'   follows a reported one is none, and a body appears only if it changes the gap.
#' * **Only significant findings are returned.** On samples of one population, at most `alpha` of
#'   runs return any.
#' * A finding's own shares must show it. A difference that appears only once others are allowed for
#'   is marked as hidden in [summary()][print.druid_differences].
#' * Values that only one population has are placed in their segment, if they lie in a small one.
#' * A head takes its rarer side, and a column of two values keeps one side throughout.
#' * A column that alone tells a population from the rest, as the date does for two months, is
#'   reported and then set aside, since allowing for it would leave nothing to compare.
#'
#' Columns are matched, and identifiers left out, as by [druid()].
#'
#' The result does not depend on the order of rows, columns or levels, on `threads`, or on a seed.
#' `vignette("method", package = "druid")` explains the search and its limits.
#'
#' @section An outcome:
#' Row 1 is always the overall gap, significant or not: raw, and adjusted for `body_cols` by an
#' additive model. Each later row is a segment in which the gap differs from the gap elsewhere. An
#' effect that is the same everywhere has no segments.
#'
#' An outcome of two values is compared by odds ratio, and the head is `TRUE`, 1, or else the rarer
#' value. A number is compared by the ratio of its means, or by their difference if any value is
#' negative. Rows where it is missing are left out, with a message.
#'
#' Adjust only for what was fixed before the populations parted. Adjustment cannot remove a cause
#' that no column records, and adjusting for a consequence hides a real effect. See
#' `vignette("studies", package = "druid")`.
#'
#' @section Weights and clusters:
#' With `weights`, shares and effects are weighted, while cases and hits still count rows. Scaling
#' all the weights changes nothing. `clusters` names the unit that was sampled or assigned, and
#' every test and interval then allows for it; a label in both frames is one cluster. Shares and
#' their standard errors are those of `survey::svyby()` on `svydesign(~clusters, weights =
#' ~weights)`.
#'
#' @section Databases:
#' A lazy table gives the collected table's result while it has at most
#' `getOption("druid.max_rows")` distinct rows, a million by default. Past that, the database draws
#' a sample of about that size for the search, and then counts the findings in all the other rows.
#' The table's figures are of those rows, and a finding that is not significant there is dropped;
#' `p_body`, `summary()` and the close-up plot are of the sample. With `clusters`, which the other
#' rows share with the sample, every figure is of the sample. The header says which. See
#' `vignette("databases", package = "druid")`.
#'
#' @inheritParams druid
#' @param by <[`tidy-select`][tidyselect::language]> A column of `df1` that says which of up to 50
#'   populations each row belongs to. Rows where it is missing are left out, with a message.
#' @param groups The values of `by` to compare, in order. By default all, in the order of the C
#'   locale. One value stands against the rest, and a list of vectors pools values.
#' @param outcome <[`tidy-select`][tidyselect::language]> One column, of two values or of numbers,
#'   to compare between two populations.
#' @param n The most findings. There are never more than 100.
#' @param max_length The most conditions in a body, from 0 to 4.
#' @param alpha The significance level.
#' @param body_cols,head_cols <[`tidy-select`][tidyselect::language]> The columns that may stand in
#'   bodies and in heads. With an `outcome`, `body_cols` are also the columns to adjust for.
#' @param counts <[`tidy-select`][tidyselect::language]> A column of whole numbers that says how
#'   often each row occurred.
#' @param weights <[`tidy-select`][tidyselect::language]> A column of sampling or matching weights.
#' @param clusters <[`tidy-select`][tidyselect::language]> A column that names each row's school,
#'   user, matched set or other unit.
#'
#' @return A tibble of class `druid_differences`, one row a finding, in the order found. It has the
#'   columns of [druid()]'s table, numbered for each population, and two more.
#'
#'   * `effect`: the odds ratio of the first population to the second; with more, of the highest to
#'     the lowest.
#'   * `adjusted_effect`: the same, from one logistic model on all the findings. With an `outcome`,
#'     it is adjusted for `body_cols`.
#'
#'   `p_value` tests the finding's own shares. `p_adjusted` tests it given the earlier findings, and
#'   allows for the search; for a segment, it tests that its gap differs from the gap elsewhere.
#'   `p_body` tests that the weakest condition of the body changes the gap.
#'
#'   For a numeric outcome, `head` is its name, `mean1` and `mean2` replace the confidences and
#'   hits, and the effects are ratios or differences of means. Otherwise, with two populations, the
#'   result is also a table of rules, for [evaluate_rules()], [confint()][confint.druid_rules],
#'   [rule_matrix()], [rule_exprs()] and [as_arules()]. It holds no rows of the data.
#' @seealso [print.druid_differences()], [plot.druid_differences()] and [tidy.druid_differences()]
#'   for the result; [druid()] for every outstanding rule.
#' @export
#' @examples
#' # Who survived the Titanic?
#' people <- as.data.frame(Titanic)
#' found <- key_differences(people, by = Survived, counts = Freq)
#' found
#' summary(found)
#'
#' # Were women admitted less often to Berkeley?
#' key_differences(as.data.frame(UCBAdmissions), by = Gender, outcome = Admit, counts = Freq)
#'
#' # More than two populations.
#' key_differences(people, by = Class, counts = Freq)
key_differences <- function(df1, df2, ...,
                            by = NULL,
                            groups = NULL,
                            outcome = NULL,
                            n = 10,
                            max_length = 2,
                            alpha = 0.05,
                            body_cols = everything(),
                            head_cols = everything(),
                            counts = NULL,
                            weights = NULL,
                            clusters = NULL,
                            threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  options <- key_options(n, max_length, alpha, call)
  engine <- engine(threads)
  written <- list(substitute(df1), substitute(df2))
  roles <- list(
    counts = enquo(counts), by = enquo(by), outcome = enquo(outcome), weights = enquo(weights),
    clusters = enquo(clusters)
  )
  most_populations <- 50
  populations <- read_populations(
    df1, df2, roles, groups, written, engine, call, most = most_populations
  )
  if (!quo_is_null(roles$outcome)) {
    check_outcome_arguments(populations, enquo(head_cols), call)
  }
  columns <- key_columns(populations, enquo(body_cols), enquo(head_cols), call)
  with_memory_advice(advice = "Use fewer rows, columns or populations.", call = call, {
    study <- read_study(populations, columns, call)
    if (is.null(study$outcome)) {
      find_differences(study, options, engine, call)
    } else {
      find_segments(study, options, engine, call)
    }
  })
}

most_findings <- 100

key_options <- function(n, max_length, alpha, call) {
  check_whole(n, 1, allow_infinite = TRUE, call = call)
  longest <- 4
  if (!is_number(max_length) || !max_length %in% 0:longest) {
    stop_argument(max_length, "max_length", paste("a whole number from 0 to", longest), call)
  }
  check_level(alpha, call = call)
  list(n = min(n, most_findings), max_length = max_length, alpha = alpha)
}

# An outcome can be compared with no other column.
key_columns <- function(populations, body_cols, head_cols, call) {
  has_outcome <- !is.null(populations$parts[[1]]$role_names$outcome)
  has_others <- any(vapply(populations$parts, function(part) length(part$frame) > 0, NA))
  if (has_outcome && !has_others) {
    return(list(names = character(), in_bodies = logical(), in_heads = logical()))
  }
  columns <- search_columns(populations, body_cols, head_cols, call)
  if (has_outcome) {
    columns <- lapply(columns, `[`, columns$in_bodies)
  }
  columns
}

find_differences <- function(study, options, engine, call) {
  encoded <- encode_study(study, engine, call)
  found <- cpp_find_differences(encoded, options, engine)
  details <- finding_details(found, encoded$schemes, study$columns$names)
  standings <- c("no difference", "accounted for", "weak", "remains", "hidden", "reported")
  columns <- column_figures(found$columns, encoded$schemes, study)
  columns$status <- standings[found$standings[columns$position, 1]]
  columns$finding <- as.integer(found$standings[columns$position, 2])
  record <- key_record(study, options, encoded$schemes, found$coverage, columns)
  record$auc <- signif(found$auc, stable_digits)
  for (i in seq_along(details)) {
    details[[i]]$separates <- found$evidence[i, 5] == 1
    ends <- compared_ends(details[[i]]$inside[, "value"])
    details[[i]]$log_adjusted <- -diff(found$log_odds[i, ends])
  }
  confirm_differences(details, record, study, engine, call)
}

find_segments <- function(study, options, engine, call) {
  encoded <- encode_study(study, engine, call)
  found <- cpp_find_segments(encoded, study$outcome$loss, options, engine)
  details <- finding_details(found, encoded$schemes, study$columns$names)
  columns <- column_figures(found$columns, encoded$schemes, study)
  uses <- c("unused", "adjusted for", "separates", "no room")
  columns$status <- replace(uses[found$uses[columns$position]], nrow(columns), "outcome")
  columns$contribution <- signif(found$contributions[columns$position], stable_digits)
  record <- key_record(study, options, encoded$schemes, found$coverage, columns)
  details <- lapply(with_effects(details, found), replace, "head", study$outcome$head)
  confirmed <- if (can_confirm(study)) {
    scores <- found$scores
    scores$text <- found_rule_text(scores$rules, encoded$schemes, study$columns$names)
    confirm_segments(details, record, scores, study, engine, call)
  }
  result <- confirmed %||% list(details = details, record = record)
  report_left_out(sum(result$record$n_missing_outcomes), study$roles$outcome, "missing_outcome")
  differences_table(result$details, result$record)
}

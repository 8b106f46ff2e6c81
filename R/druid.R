#' Find the rules that tell two populations apart
#'
#' `druid()` returns the *outstanding discriminating rules* of two populations. Each says: among
#' rows where the `body` holds, the `head` is far likelier in one population than in the other.
#'
#' @details
#' A rule's *confidence* in a population is the share of the rows that satisfy its body in which its
#' head holds. Its *power* is the gap between its two confidences over the larger one. A rule is
#' *discriminating* if it reaches `min_support`, `min_confidence` and `min_power`. Among the
#' discriminating rules with one head, a longer rule is preferred to a shorter one inside it only if
#' it has more power and a significantly different confidence. The *outstanding* rules are those
#' that this preference leaves standing. `vignette("method", package = "druid")` has the definition.
#'
#' Thresholds and ties are decided exactly, on the counts. The rules do not depend on the order of
#' rows, columns or levels, nor on `threads`.
#'
#' Two samples of one population also give rules, often thousands. Read `p_adjusted` and `p_body`
#' first, and confirm what you find on fresh data with [evaluate_rules()]. For a handful of findings
#' instead of every rule, use [key_differences()].
#'
#' @section Columns:
#' Columns are matched by name, and values by label. A column that only one frame has is left out,
#' with a warning.
#'
#' * Factors, text and logical columns give one condition for each value.
#' * So do numbers, dates, times and durations with at most 12 distinct values, or at most `bins`.
#' * Others are cut into `bins` intervals at the quantiles of the two populations pooled. A cut may
#'   move by 6% of a bin's rows to reach a round number, and tied values can leave fewer bins. A
#'   value that fills more than half of the rows gets a bin of its own, and the rest are binned
#'   without it. `NaN` is missing.
#' * Numbers that differ only by rounding, as after a CSV file or single precision, are one value.
#'   No cut parts them: one that would, even one of yours, moves into the gap below.
#' * Durations may be in any unit, and rules state theirs, as in
#'   `wait >= as.difftime(2, units = "hours")`. Times of day (`hms`, `ITime`) are clock times.
#' * Labelled columns from haven give conditions on their codes, and print with their labels. Codes
#'   that SPSS declares missing are missing. A label must have the same code in both frames.
#' * A class whose stored numbers may not be its values, such as `Period` or `yearmon`, is an error.
#'
#' **Identifiers** are left out, with a message, unless you name them in `body_cols`, `head_cols` or
#' `bins`, or there is no other column. An identifier has at least 20 values, and at least 90% of a
#' population's rows add a new one. It is text, an unordered factor, or whole numbers that either
#' run as row numbers do or have a name such as `id` or `customer_id`. Dates, years and other
#' measurements stay.
#'
#' Two things are ambiguous, and get a **warning** that names the column:
#'
#' * One population has (almost) only `"Yes"`, and another `"yes"`. So too for other spacing, quotes
#'   or dashes, other formats of a date or number, and `""` against `NA`.
#' * Text has over 12 values that are numbers, but for a stray `"?"`, a currency sign or separators.
#'
#' A rule's text is R code: the rows of your data frame where it is `TRUE` are the rows counted. The
#' one exception is a code that SPSS declares missing, which satisfies no comparison here.
#'
#' @section Depth and limits:
#' Dense tables have billions of bodies. By default the search is complete if it fits a fixed budget
#' of work. Otherwise it stops at the greatest length that fits, says so, and returns exactly what
#' that `max_length` would. The budget is `bodies * conditions * (distinct rows + 5e5) <= 2e13`,
#' counting the conditions that could appear in a rule, and a result of at most 4 million rules,
#' which short, wide tables pass by chance alone. So the same data always gives the same rules, on
#' any machine.
#'
#' A `max_length` that you give is honoured in full or refused: a search whose working memory and
#' result would pass `getOption("druid.max_memory")`, 4e9 bytes by default, stops with an error. A
#' population must have fewer than 2^32 rows.
#'
#' @section Databases and Spark:
#' `df1` and `df2` may be lazy tables from dbplyr or sparklyr, on one connection. The result is what
#' the collected tables would give, or an error that names a column whose type cannot be compared
#' exactly. The database bins and groups the rows, and R receives only the distinct ones, with their
#' counts. Nothing is written to the database.
#'
#' On Spark, more than `getOption("druid.spark_rows")` distinct rows, a million by default, are
#' counted on the executors, which then need R and this version of druid. Set it to `0` or `Inf` to
#' force the choice. See `vignette("databases", package = "druid")`.
#'
#' @param df1,df2 The two populations: data frames, matrices or lazy tables, with the same columns.
#'   With `by`, give only `df1`.
#' @param ... Must be empty. The arguments that follow need their full names.
#' @param by <[`tidy-select`][tidyselect::language]> A column of `df1` that says which population
#'   each row belongs to. Rows where it is missing are left out, with a message.
#' @param groups The values of `by` to compare. By default `by` must have just two, which are taken
#'   in the order of the C locale.
#'   * `c("b", "a")` chooses two, first and second.
#'   * `"a"` sets one against the rest.
#'   * `list(low = 1:2, high = 4:5)` pools values. The names are optional, and a list of one vector
#'     stands against the rest.
#'
#'   Rows with any other value are left out. The verbs that take the rules and their data again use
#'   the same groups.
#' @param min_support The least share of each population's rows that must satisfy the body: one
#'   number, or one for each population, in order or named after them.
#' @param min_confidence The least that the larger of the two confidences may be.
#' @param min_power The least power. At 0.5, one confidence is at least twice the other.
#' @param max_length The most conditions in a body: a whole number, `Inf`, or `NULL` for as many as
#'   the budget of work allows.
#' @param keep `"outstanding"`, or `"discriminating"` for every rule that reaches the thresholds.
#' @param body_cols,head_cols <[`tidy-select`][tidyselect::language]> The columns that may stand in
#'   bodies and in heads.
#' @param prefer_alpha,prefer_test The level and the test by which a longer rule's confidence must
#'   differ from a shorter one's. `"binomial"` tests the longer rule's hits against the shorter
#'   rule's confidence. `"fisher"` compares its cases with the shorter rule's other cases.
#' @param missing With `"omit"`, a missing cell satisfies no condition, and a row whose head is
#'   missing is not a case. With `"level"`, being missing is a value like any other: `is.na(x)`.
#' @param bins The number of intervals for numbers, dates, times and durations. Or a list of cut
#'   points for named columns: `list(age = c(18, 65))` gives `age < 18`, `age >= 18 & age < 65` and
#'   `age >= 65`. Cut points have their column's type. Other columns then get 4 intervals, or the
#'   number in an unnamed element, as in `list(6, age = c(18, 65))`.
#' @param counts <[`tidy-select`][tidyselect::language]> A column of whole numbers that says how
#'   often each row occurred. Do not give sampling weights: they would falsify the p-values.
#' @param threads The most threads to use.
#'
#' @return A tibble of class `druid_rules`, one row a rule, ranked by evidence: significant rules
#'   that need every condition, other significant rules, then the rest. Within each, they go by
#'   rising `p_value`, then falling power, length and text.
#'
#'   | Column | Meaning |
#'   |---|---|
#'   | `body`, `head` | The rule, as R code. An empty body is `TRUE`. |
#'   | `power` | The gap between the confidences, over the larger. |
#'   | `confidence1`, `confidence2` | `hits / cases` in each population. |
#'   | `support1`, `support2` | The share of each population that satisfies the body. |
#'   | `length` | The number of columns in the body. |
#'   | `cases1`, `cases2` | The rows that satisfy the body and have the head's column known. |
#'   | `hits1`, `hits2` | The cases that satisfy the head. |
#'   | `p_value` | Fisher's two-sided test of the gap between the populations. |
#'   | `p_adjusted` | `p_value`, corrected for the search. Below 0.05, a rule is *significant*. |
#'   | `p_body` | Whether every condition of the body changes the gap; `NA` for an empty body. |
#'
#'   The correction is Bonferroni's, in layers. For a body of `L` conditions the factor is
#'   `m * (L + 1) * (L + 2)`, where `m` counts the pairs of a head and a body of that length that
#'   the search covered. So an overall rule has the same `p_adjusted` at any depth.
#'
#'   For `p_body`, each condition gets Zelen's exact test that the odds ratio between the
#'   populations is the same in the rule's cases as in the other cases of the body without that
#'   condition. Where those others have no odds ratio, because the head holds in all or none of them
#'   or one population has none, Fisher's test compares the confidences instead. The largest p-value
#'   is corrected as `p_adjusted` is.
#'
#'   `attr(rules, "druid")` records the populations and the settings, and what the search covered:
#'   `max_length`, `n_bodies`, `n_discriminating`, the `n_tests` pairs of a body and a head, and the
#'   `corrections`, which are the factors for each length from 0.
#'
#' @references Angiulli, F., Fassetti, F., Palopoli, L. and Trimboli, D. (2010). Detection of
#'   discriminating rules. *Proceedings of ICAART 2010*, 169-177. \doi{10.5220/0002699701690177}
#' @seealso [summary.druid_rules()], [distinct_rules()], [plot.druid_rules()] and [explain_rule()]
#'   to understand the result, [evaluate_rules()] to confirm rules, and [confint.druid_rules()] for
#'   intervals.
#' @export
#' @examples
#' # Who survived the Titanic? One frame of counts, split on a column.
#' druid(as.data.frame(Titanic), by = Survived, counts = Freq)
#'
#' # Two frames. Numbers are binned, and only some columns may stand in the head.
#' cases <- infert[infert$case == 1, c("age", "parity", "induced", "spontaneous")]
#' controls <- infert[infert$case == 0, names(cases)]
#' rules <- druid(cases, controls, head_cols = c(induced, spontaneous), max_length = 1)
#' rules
#'
#' # The result is a data frame, and its text is R code.
#' rules[rules$p_adjusted < 0.05, c("body", "head", "confidence1", "confidence2")]
#' nrow(subset(cases, eval(str2lang(rules$body[1]))))
druid <- function(df1, df2, ...,
                  by = NULL,
                  groups = NULL,
                  min_support = 0.1,
                  min_confidence = 0.1,
                  min_power = 0.5,
                  max_length = NULL,
                  keep = c("outstanding", "discriminating"),
                  body_cols = everything(),
                  head_cols = everything(),
                  prefer_alpha = 0.05,
                  prefer_test = c("binomial", "fisher"),
                  missing = c("omit", "level"),
                  bins = 4,
                  counts = NULL,
                  threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  settings <- search_settings(
    min_confidence, min_power, max_length, keep, prefer_alpha, prefer_test, missing, bins, call
  )
  engine <- engine(threads)
  written <- list(substitute(df1), substitute(df2))
  roles <- list(counts = enquo(counts), by = enquo(by))
  populations <- read_populations(df1, df2, roles, groups, written, engine, call)
  settings$min_support <- read_min_support(min_support, populations$names, call)
  columns <- search_columns(populations, enquo(body_cols), enquo(head_cols), call, bins)

  advice <- "Raise {.arg min_support}, lower {.arg max_length}, or use fewer columns."
  with_memory_advice(advice = advice, call = call, {
    with_search(populations, columns, settings, engine, call, function(search) {
      found_rules(search, populations, settings, engine)
    })
  })
}

# The text of conjunctions, followed by that of `more` conditions on one level each. One call writes
# both, since its cost is by the column.
conjunction_text <- function(own, schemes, more = NULL) {
  added <- seq_along(more$column)
  rule_text(level_rules(schemes, list(
    column = c(own$column, more$column),
    bounds = c(own$bounds, lapply(more$level, `-`, 1:0)),
    item = c(own$item, length(own$column) + added),
    length = c(own$length, rep(1L, length(added)))
  )))
}

# Says so if the default budget of work cut the search short, and returns whether it did.
report_depth <- function(asked, reached) {
  is_cut_short <- is.null(asked) && is.finite(reached)
  if (is_cut_short) {
    inform_druid(
      c(
        "Searched bodies of up to {reached} condition{?s}, as deep as the default allows.",
        i = "To go deeper, set {.arg max_length}, or raise {.arg min_support}."
      ),
      "depth"
    )
  }
  is_cut_short
}

found_rules <- function(search, populations, settings, engine) {
  plan <- search$plan
  schemes <- search$schemes
  conjunctions <- differences <- text <- NULL
  write <- function(found, correction) {
    conjunctions <<- found
    differences <<- column_differences(plan, schemes, correction)
    text <<- conjunction_text(found, schemes, list(
      column = c(differences$values$column, differences$missing$column),
      level = c(differences$values$level, differences$missing$level)
    ))
    text[seq_along(found$length)]
  }
  found <- cpp_search(search, write, significance_level, engine)
  conditions <- text[seq_along(text) > length(conjunctions$length)]
  is_value <- seq_along(conditions) <= length(differences$values$column)

  is_cut_short <- report_depth(settings$max_length, found$max_length)
  settings$max_length <- NULL
  details <- c(
    settings,
    found[c("max_length", "complete", "n_bodies", "n_discriminating", "corrections")],
    list(
      corrected_for = "search",
      is_cut_short = is_cut_short,
      columns = plan[c("names", "in_bodies", "in_heads")],
      differences = recordable_differences(differences$values, conditions[is_value], schemes),
      missing_gaps = recordable_differences(differences$missing, conditions[!is_value], schemes),
      n_differing_columns = differences$n_columns,
      mirrors = found_mirrors(unique.default(found$head), conjunctions$column, text, plan),
      emptied_by = if (!found$any_head) "no_head",
      lower_thresholds = if (length(found$head) == 0) thresholds_with_a_rule(plan)
    )
  )
  record <- rule_record("search", populations, found$n_tests, schemes, details)
  length <- conjunctions$length[found$body]
  new_rule_table(
    rule_columns(text[found$body], text[found$head], length, found$evidence, record), record
  )
}

# The first conjunctions that a search finds are its `heads`, each with the condition of its number.
found_mirrors <- function(heads, columns, text, plan) {
  columns <- columns[heads]
  first <- match(columns, columns)
  second <- which(first != seq_along(first) & plan$n_values[columns] == 2)
  if (length(second) > 0) as_mirrors(text[heads[first[second]]], text[heads[second]])
}

#' Count given rules in two populations
#'
#' `evaluate_rules()` returns the table that [druid()] does, for rules that you give. Use it to
#' confirm mined rules on rows that the search never saw, or to test a rule of your own.
#'
#' @section Rule text:
#' A body or head is R code that compares columns with literal values, joined by `&`:
#'
#' * `==`, `!=` and `%in% c(...)`;
#' * `<`, `<=`, `>` and `>=`, on numbers, dates, date-times and ordered factors;
#' * `is.na(x)` and `!is.na(x)`.
#'
#' A literal is a string, a number, `TRUE`, `FALSE`, `as.Date("2024-01-31")` or
#' `as.POSIXct("2024-01-31 09:30:00", tz = "UTC")`. Unusual names go between backticks. An empty
#' body is `TRUE`, and a head names one column. The text is parsed and never evaluated; any other
#' code is an error.
#'
#' @param rules A data frame with `body` and `head` columns of text: a result of [druid()], one read
#'   back from a CSV file, or your own.
#' @param groups The two values of `by` to compare. By default, those that `rules` was found with,
#'   or else the only two, in the order of the C locale.
#' @param missing With `"omit"`, a row whose head is missing is not a case, unless the head itself
#'   tests for missing values. With `"level"`, it always is. The default is what `rules` was found
#'   with, or else `"omit"`.
#' @inheritParams druid
#'
#' @return A `druid_rules` table, as from [druid()], with the rules in the order given.
#'   `p_adjusted` and `p_body` are adjusted for the number of rules given, so they hold only for
#'   rules that were chosen without seeing these rows. Where a rule has no case in a population,
#'   its confidence there and its power are `NA`.
#'
#'   One more column, `same_direction`, says whether the population with the higher confidence in
#'   `rules` still has the higher one. It is `NA` if `rules` has no `confidence1` and `confidence2`,
#'   or if there is nothing to compare.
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
  given <- read_given_rules(rules, missing, call)
  read <- if (has_lazy_table(df1, df2)) lazy_reader(engine) else read_populations
  populations <- read(
    df1, df2, enquo(by), groups, enquo(counts), list(substitute(df1), substitute(df2)), call,
    usual_groups = given$groups
  )
  with_memory_advice(advice = "Evaluate fewer rules at a time.", call = call, {
    if (!is.null(populations$db)) {
      populations <- fetch_for_rules(populations, given$parsed)
    }
    parts <- compile_parts(given$parsed, populations, call)
    warn_about_rule_spellings(given$parsed, populations, engine, call)
    evaluated_rules(cpp_evaluate_rules(parts, engine), rules, given, populations)
  })
}

# For each population, its `table` and the `rules` as compiled for it.
compile_parts <- function(parsed, populations, call) {
  lapply(1:2, function(p) {
    compiled <- compile_rules(parsed, populations$frames[[p]], populations$args[[p]], call)
    rows <- nrow(populations$frames[[p]])
    table <- encoded_table(compiled$columns, rows, populations$frequencies[[p]], p)
    list(table = table, rules = compiled$rules)
  })
}

# `parsed` holds every body, then every head, then for each head the rows that are not its cases.
read_given_rules <- function(rules, missing, call) {
  body <- rule_column(rules, "body", call = call)
  head <- rule_column(rules, "head", call = call)
  record <- record_of(rules)
  missing <- check_choice(
    missing %||% record$missing %||% "omit", c("omit", "level"), "missing", call
  )

  heads <- parse_rules(head, call = call)
  columns <- heads$column[heads$term]
  n_columns <- tabulate(heads$rule[!duplicated(paste(heads$rule, columns))], length(head))
  if (any(n_columns != 1)) {
    stop_druid(
      "A head must name one column, unlike {.val {head[n_columns != 1][1]}} in {.arg rules}.",
      "rule_text", call
    )
  }
  tests_missing <- heads$operator %in% c("is.na", "!is.na") | vapply(heads$value, anyNA, NA)
  has_all_cases <- missing == "level" | seq_along(head) %in% heads$rule[tests_missing[heads$term]]
  unknown <- sprintf("%s %%in%% NA", name_text(columns[!duplicated(heads$rule)]))
  unknown[has_all_cases] <- "TRUE"
  list(
    body = body,
    head = head,
    parsed = parse_rules(c(body, head, unknown), call = call),
    missing = missing,
    groups = if (!is.null(record$by)) record$populations
  )
}

warn_about_rule_spellings <- function(parsed, populations, engine, call) {
  frames <- populations$frames
  is_text <- function(frame) {
    columns <- .subset(frame, match(unique(parsed$column), text_key(names(frame))))
    vapply(columns, function(x) is.character(x) || is.factor(x), NA)
  }
  names <- unique(parsed$column)[is_text(frames[[1]]) & is_text(frames[[2]])]
  if (length(names) > 0) {
    encoded <- encode_populations(populations, names, NULL, "omit", engine, call)
    warn_about_spellings(encoded$schemes, cpp_count_levels(encoded$tables, engine))
  }
}

evaluated_rules <- function(counted, rules, given, populations) {
  frame <- populations$frames[[1]]
  columns <- lapply(which(text_key(names(frame)) %in% given$parsed$column), function(i) {
    x <- .subset2(frame, i)
    list(
      name = names(frame)[[i]], value_labels = if (inherits(x, "haven_labelled")) attr(x, "labels")
    )
  })
  details <- list(missing = given$missing)
  record <- rule_record("evaluation", populations, length(given$body), columns, details)
  result <- rule_table(given$body, given$head, counted$length, counted$evidence, record)

  direction <- function(table) sign(table[["confidence1"]] - table[["confidence2"]])
  before <- NA
  if (is.numeric(rules[["confidence1"]]) && is.numeric(rules[["confidence2"]])) {
    is_reversed <- !is.null(populations$by) && identical(given$groups, rev(populations$names))
    before <- direction(rules) * if (is_reversed) -1 else 1
  }
  result$same_direction <- direction(result) == replace(before, before %in% 0, NA)
  result
}

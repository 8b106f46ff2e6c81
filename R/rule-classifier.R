#' Build a classifier from rules
#'
#' Turns rules that were written by hand, mined, or taken from another classifier's
#' [tidy()][tidy.druid_classifier] into a classifier. `rule_classifier(tidy(model))` predicts as
#' `model` does, unless it is a [rule_ensemble()], whose weights this function does not take.
#'
#' @param rules A data frame with the text columns `body` and `head`. A body is conditions joined by
#'   `&`, such as `age >= 30 & job == "clerk"`. Each head is `column == value`, on the same column.
#'   The text is parsed and never run.
#' @param data The training rows, on which the rules are counted. Leave it out to use the class
#'   counts that `tidy()` wrote into `rules`.
#' @param ... Must be empty.
#' @param conflict What decides a row that several rules cover:
#' * `"first"`: the first of them. The rules are a decision list.
#' * `"majority"`: each casts one vote for its class.
#' * `"accuracy"`, `"laplace"`: each vote is weighted by that [measure][rule_quality] of the rule.
#' * `"counts"`: their training rows are added up by class, as in unordered [cn2()].
#'
#' A tied vote goes to the class whose first rule is earliest in the table. `NULL` takes the
#' `conflict` column of `rules`, or else `"first"`.
#' @param order How to sort the rules; ties stay as given.
#' * By rule: highest `"accuracy"`, highest `"coverage"`, or greatest `"size"` (most conditions).
#' * By class: `"prevalence"` (commonest first), `"rarity"` (rarest first) or `"cost"` (costliest
#'   first).
#' @param costs For `order = "cost"`, the cost of misclassifying a row of each class, as numbers
#'   named by class.
#' @param default The class of a row that no rule covers. `NULL` takes the rule that the `default`
#'   column of `rules` marks, or else the commonest class.
#' @param weights Case weights: a column of the data, or a vector. They are frequencies or
#'   importance weights; see the section on data in [ripper()].
#' @param threads The most threads to use. The result does not depend on it.
#' @return A [rule classifier][druid_classifier].
#' @examples
#' rules <- data.frame(
#'   body = c("Petal.Width < 1.75", "Petal.Length < 2.5", "Petal.Length >= 5"),
#'   head = c('Species == "versicolor"', 'Species == "setosa"', 'Species == "virginica"')
#' )
#' rule_classifier(rules, iris, order = "accuracy", default = "virginica")
#' rule_classifier(rules, iris, conflict = "laplace", default = "virginica")
#' @export
rule_classifier <- function(rules, data = NULL, ..., conflict = NULL,
                            order = c(
                              "given", "accuracy", "coverage", "size", "prevalence", "rarity",
                              "cost"
                            ),
                            costs = NULL, default = NULL, weights = NULL,
                            threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  engine <- engine(threads)
  order <- check_choice(order, eval(formals()$order))
  table <- read_rule_table(rules, call)
  if (is.null(conflict) && identical(table$conflict, "sum")) {
    stop_druid(
      c(
        "{.arg rules} is an ensemble, whose weights {.fn rule_classifier} does not take.",
        i = "To keep an ensemble, use {.fn saveRDS}."
      ),
      "rules", call
    )
  }
  conflict <- check_choice(conflict %||% table$conflict %||% "first", conflict_methods, "conflict")
  parsed <- parse_pairs(table$body, table$head)
  heads <- read_heads(parsed$head, call)
  method <- "Rule classifier"
  if (is.null(data)) {
    needs_data <- c(
      order = order != "given", costs = !is.null(costs), default = !is.null(default),
      weights = !quo_is_null(enquo(weights)),
      conflict = (conflict == "first") != identical(table$conflict %||% conflict, "first")
    )
    if (any(needs_data)) {
      stop_druid("Give {.arg data} to change {.arg {names(which(needs_data))}}.", "argument", call)
    }
    return(restore_classifier(table, heads, conflict, method, call))
  }

  examples <- read_rule_examples(heads, data, enquo(weights), call)
  classes <- match_classes(heads$labels, examples$outcome, "rules", call)
  default <- choose_default(default, classes[table$is_default], examples, call)
  bodies <- drop_unused_terms(pick_rules(parsed$body, !table$is_default))
  classes <- classes[!table$is_default]
  compiled <- compile_rules(bodies, one_frame(examples$frame, "data"), engine, call)
  sorted <- order_rules(order, compiled, classes, examples, costs, engine, call)
  text <- table$body[!table$is_default][sorted]
  model <- new_classifier(text, classes[sorted], default, conflict, examples$outcome, method)
  count_training_rows(model, with_rules(compiled, pick_rules(bodies, sorted)), examples, engine)
}

# The text of a rule table or a classifier, with what `tidy()` adds to it.
read_rule_table <- function(rules, call, heads = TRUE) {
  if (inherits(rules, "druid_classifier")) {
    rules <- tidy(rules)
  }
  body <- rule_column(rules, "body", call = call)
  is_of_means <- !has_shares(record_of(rules)) ||
    ("sum" %in% rules[["conflict"]] && is.null(rules[["class"]]))
  if (heads && is_of_means) {
    stop_druid("The heads in {.arg rules} must be classes or shares, not a mean.", "rules", call)
  }
  is_default <- as.character(rules[["default"]] %||% logical(length(body))) %in% "TRUE"
  if (any(is_default & !body %in% "TRUE")) {
    stop_druid("The default rule in {.arg rules} must have the body {.code TRUE}.", "rules", call)
  }
  conflict <- unique(as.character(rules[["conflict"]]))
  conflict <- conflict[!is.na(conflict)]
  list(
    rules = rules,
    body = body,
    head = if (heads) rule_column(rules, "head", call = call),
    is_default = is_default,
    conflict = if (length(conflict) > 0) conflict
  )
}

choose_default <- function(default, marked, examples, call) {
  if (!is.null(default)) {
    if (!is.atomic(default) || length(default) != 1) {
      stop_argument(default, "default", "one class", call)
    }
    return(match_classes(default, examples$outcome, "default", call))
  }
  if (length(unique(marked)) > 1) {
    stop_druid("{.arg rules} has default rules for more than one class.", "rules", call)
  }
  c(marked, order_classes("prevalence", examples))[[1]]
}

order_rules <- function(by, compiled, classes, examples, costs, engine, call) {
  if (by %in% c("prevalence", "rarity", "cost") || !is.null(costs)) {
    return(order(match(classes, order_classes(by, examples, costs, call))))
  }
  merit <- switch(by,
    given = numeric(length(classes)),
    size = compiled$length,
    measure_bodies(compiled, classes, examples, engine)[[by]]
  )
  order(-merit)
}

# A classifier from the class counts in a table that `tidy()` wrote.
restore_classifier <- function(table, heads, conflict, method, call) {
  rules <- table$rules
  columns <- .subset(rules, startsWith(names(rules), "n_"))
  levels <- text_key(substring(names(columns), 3))
  is_complete <- sum(table$is_default) == 1 && all(heads$labels %in% levels) &&
    all(vapply(columns, function(n) is.numeric(n) && all(is.finite(n) & n >= 0), NA))
  if (!is_complete) {
    stop_druid(
      c(
        "Give {.arg data}, the rows to count the rules on.",
        i = "Without it, {.arg rules} needs the default rule and each {.field n_<class>} column of
             {.fn tidy}. {.fn read.csv} keeps their names with {.code check.names = FALSE}."
      ),
      "argument", call
    )
  }
  bodies <- table$body[!table$is_default]
  classes <- match(heads$labels, levels)
  counts <- matrix(as.double(unlist(columns)), ncol = length(levels), dimnames = list(NULL, levels))
  outcome <- list(
    name = heads$name, levels = levels, kind = heads$kind, ordered = is.ordered(rules[["class"]])
  )
  new_classifier(
    bodies, classes[!table$is_default], classes[table$is_default], conflict, outcome, method,
    counts = counts[order(table$is_default), , drop = FALSE]
  )
}

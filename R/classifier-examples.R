# Examples are the rows that a classifier learns from or is measured on: a `frame` and the name of
# its `arg`, the `outcome`, each row's class and weight, and each class's total weight. Rows with no
# class, or no weight, are left out.
read_examples <- function(frame, y, name, weights, arg, call) {
  if (nrow(frame) == 0) {
    stop_druid("{.arg {arg}} has no rows.", "data", call)
  }
  outcome <- read_outcome(y, name, arg, call)
  classes <- outcome$classes
  # The table of true against predicted classes would take gigabytes.
  most_classes <- 10000
  if (length(outcome$levels) > most_classes) {
    stop_druid(
      c(
        "The class, {.val {name}}, has {format_count(length(outcome$levels))} levels.",
        i = "The most that rules can predict is {format_count(most_classes)}. Is it an identifier?"
      ),
      "outcome", call
    )
  }
  if (all(is.na(classes))) {
    stop_druid("The class, {.val {name}}, is missing in every row.", "outcome", call)
  }
  report_left_out(sum(is.na(classes)), name, "missing_outcome")
  is_used <- !is.na(classes)
  are_frequencies <- FALSE
  if (!is.null(weights)) {
    given <- weights
    weights <- read_weights(given, is_used, call)
    are_frequencies <- holds_frequencies(given, weights, classes)
    weights <- scale_weights(weights, are_frequencies, call)
    is_used <- is_used & weights > 0
  }
  if (!all(is_used)) {
    frame <- vctrs::vec_slice(frame, is_used)
    classes <- classes[is_used]
    weights <- weights[is_used]
  }
  totals <- sum_weights(classes, length(outcome$levels), weights)
  list(
    frame = frame, arg = arg, outcome = outcome, classes = classes, weights = weights,
    are_frequencies = are_frequencies, totals = totals
  )
}

read_outcome <- function(y, name, arg, call) {
  column <- read_column(y, name, arg, call)
  if (column$kind == "logical") {
    levels <- c("FALSE", "TRUE")
    classes <- as.integer(column$values) + 1L
  } else if (column$kind == "text") {
    levels <- unique(column$keys[!is.na(column$keys)])
    levels <- if (is.factor(y)) levels else sort(levels, method = "radix")
    classes <- match(column$keys, levels)[column$values]
  } else {
    stop_druid(
      c(
        "The class, {.val {name}}, holds {describe_kind(column$kind)}.",
        i = "Rules predict classes. If its values stand for classes, convert it with {.fn factor}."
      ),
      "outcome", call
    )
  }
  list(name = name, levels = levels, kind = column$kind, ordered = is.ordered(y), classes = classes)
}

read_weights <- function(weights, is_used, call) {
  if (inherits(weights, "hardhat_case_weights")) {
    weights <- vctrs::vec_data(weights)
  }
  if (!is.numeric(weights) || length(weights) != length(is_used)) {
    stop_argument(weights, "weights", "one number for each row", call)
  }
  weights <- as.double(weights)
  weights[!is_used] <- 0
  if (!all(is.finite(weights) & weights >= 0) || all(weights == 0)) {
    stop_druid("{.arg weights} must be finite, not negative, and not all 0.", "argument", call)
  }
  weights
}

# Whether a row of weight n stands for n cases. No table of any size has one count throughout each
# class, so such numbers are class weights.
holds_frequencies <- function(given, weights, classes) {
  if (inherits(given, "hardhat_case_weights")) {
    return(inherits(given, "hardhat_frequency_weights"))
  }
  fewest_rows <- 20
  classes <- classes[weights > 0]
  weights <- weights[weights > 0]
  are_by_class <- length(weights) >= fewest_rows && all(weights == weights[match(classes, classes)])
  all(weights == trunc(weights)) && !are_by_class
}

scale_weights <- function(weights, are_frequencies, call) {
  if (!are_frequencies) {
    weights <- weights / max(weights)
    return(round_weights(weights / mean(weights[weights > 0])))
  }
  if (sum(weights) >= 2^53) {
    stop_druid("{.arg weights} must add up to less than 2^53.", "argument", call)
  }
  weights
}

# On this grid every sum is exact, so no result depends on the order of addition.
round_weights <- function(weights, grid = 2^20) {
  pmax(round(weights * grid), weights > 0) / grid
}

# What a unit of weight is worth to a learner. Uneven importance weights carry less evidence than
# their rows would alone, so they are made to add up to Kish's effective sample size.
evidence_scale <- function(examples) {
  weights <- examples$weights
  if (examples$are_frequencies || is.null(weights)) 1 else sum(weights) / sum(weights^2)
}

evidence_weights <- function(examples) {
  if (examples$are_frequencies) {
    return(examples$weights)
  }
  if (any(examples$weights != 1)) round_weights(examples$weights * evidence_scale(examples))
}

sum_weights <- function(groups, n_groups, weights) {
  if (is.null(weights)) {
    return(as.double(tabulate(groups, n_groups)))
  }
  as.vector(rowsum(c(weights, numeric(n_groups)), c(groups, seq_len(n_groups))))
}

# The examples that hand-written rules are measured on, and the class of each of their `heads`.
read_rule_examples <- function(heads, data, weights, call) {
  frame <- as_frame(data, "data", call)
  y <- pick_columns(frame, heads$name)[[1]]
  if (is.null(y)) {
    stop_druid(
      "The rules predict {.val {heads$name}}, but {.arg data} has no such column.",
      "missing_column", call
    )
  }
  if (is.numeric(y)) {
    y <- factor(read_column(y, heads$name, "data", call)$values)
  }
  read_examples(frame, y, heads$name, eval_tidy(weights, frame), "data", call)
}

# The one column that `heads` name, and the class in each.
read_heads <- function(heads, call) {
  heads <- drop_unused_terms(heads)
  parsed <- heads$terms
  if (length(heads$length) == 0) {
    stop_druid("{.arg rules} has no rows.", "rules", call)
  }
  if (any(heads$length != 1) || any(parsed$operator != "==")) {
    stop_druid(
      'Each head in {.arg rules} must name one class, as {.code Species == "setosa"} does.',
      "rules", call
    )
  }
  names <- unique(parsed$column)
  if (length(names) > 1) {
    stop_druid(
      c(
        "The heads in {.arg rules} must all be on one column, not on {.val {names}}.",
        i = "Keep only the rules for the column that you want to predict."
      ),
      "rules", call
    )
  }
  list(
    name = names,
    labels = text_key(vapply(parsed$value, as.character, ""))[heads$term],
    kind = if (is.logical(unlist(parsed$value))) "logical" else "text"
  )
}

match_classes <- function(labels, outcome, arg, call) {
  classes <- match(text_key(as.character(labels)), outcome$levels)
  if (anyNA(classes)) {
    stop_druid(
      c(
        "{.arg {arg}} names {.val {labels[is.na(classes)][1]}}, which is not a class.",
        i = "The classes of {.val {outcome$name}} are {.val {outcome$levels}}."
      ),
      "class", call
    )
  }
  classes
}

# The classes from first to last. Ties go by label, so the order of a factor's levels is of no
# account.
order_classes <- function(by, examples, costs = NULL, call = caller_env()) {
  if ((by == "cost") == is.null(costs)) {
    stop_druid('{.arg costs} and {.code order = "cost"} go together.', "argument", call)
  }
  key <- switch(by,
    rarity = examples$totals,
    prevalence = -examples$totals,
    cost = -read_costs(costs, examples, call)
  )
  order(key, examples$totals, examples$outcome$levels, method = "radix")
}

read_costs <- function(costs, examples, call) {
  if (!is.numeric(costs) || !is_named(costs) || anyNA(costs) || anyDuplicated(names(costs)) > 0) {
    stop_argument(costs, "costs", "numbers named by class", call)
  }
  classes <- match_classes(names(costs), examples$outcome, "costs", call)
  lacking <- examples$outcome$levels[setdiff(which(examples$totals > 0), classes)]
  if (length(lacking) > 0) {
    stop_druid("{.arg costs} has no cost for {.val {lacking}}.", "argument", call)
  }
  replace(numeric(length(examples$totals)), classes, costs)
}

# What all learners share: examples go to the core as levels, and rules come back as text.

learn_classifier <- function(learner, method, examples, options, threads, call,
                             conflict = "first") {
  engine <- engine(threads, call = call)
  features <- Map(read_feature, examples$frame, names(examples$frame), list(examples), list(engine),
                  list(call))
  features <- drop_identifiers(unname(features), examples)
  classes <- present_classes("prevalence", examples)
  training <- list(
    table = encoded_table(lapply(features, `[[`, "encoded"), length(examples$classes)),
    ordered = vapply(features, `[[`, NA, "ordered"),
    labels = match(examples$classes, classes) - 1L,
    n_labels = length(classes),
    weights = examples$weights
  )
  found <- with_memory_advice(
    cpp_learn(learner, training, options, engine),
    "Use fewer rows or columns, or a higher {.arg min_cases}.", call
  )
  model <- new_classifier(
    learned_bodies(found, features), classes[found$label], classes[[found$default]], conflict,
    examples$outcome, method
  )
  count_training_rows(model, examples, engine, call)
}

present_classes <- function(by, examples, costs = NULL, call = caller_env()) {
  classes <- order_classes(by, examples, costs, call)
  classes[examples$totals[classes] > 0]
}

# The core's generator starts from R's, so `set.seed()` controls it.
draw_seed <- function() {
  sample.int(.Machine$integer.max, 1)
}

# A column's scheme with a level for each value that some row has. Labels with no order of their own
# are sorted, so that a tie between two of them does not depend on the order of a factor's levels.
read_feature <- function(x, name, examples, engine, call) {
  column <- read_column(x, name, examples$arg, call)
  scheme <- list(name = name, kind = column$kind, zone = column$zone, missing_level = NA_integer_)
  if (column$kind == "text") {
    labels <- unique(text_key(used_labels(column)))
    scheme$labels <- if (is.ordered(x)) labels else sort(labels, method = "radix")
    scheme$n_values <- length(labels)
    scheme$has_na_level <- column$has_na_level
  } else if (column$kind == "logical") {
    scheme$n_values <- 2L
  } else {
    scheme$points <- cpp_tally_numbers(list(column$values), list(NULL), engine, Inf)$numbers
    scheme$n_values <- length(scheme$points)
    scheme$slot_levels <- c(rbind(NA, seq_along(scheme$points))[seq_len(2 * scheme$n_values)], NA)
  }
  scheme$ordered <- is.ordered(x) || !is.null(scheme$points)
  c(scheme, list(encoded = encode_column(column, scheme)))
}

# A label that is never repeated fits the training rows perfectly and says nothing of any other.
drop_identifiers <- function(features, examples) {
  fewest_rows <- 20
  n_rows <- length(examples$classes)
  is_identifier <- vapply(features, function(x) !x$ordered && x$n_values == n_rows, NA)
  are_frequencies <- sum(examples$totals) >= 2 * n_rows
  if (n_rows < fewest_rows || are_frequencies || !any(is_identifier)) {
    return(features)
  }
  inform_druid(
    "Left out {.val {names(examples$frame)[is_identifier]}}: every row has a different label.",
    "identifier"
  )
  features[!is_identifier]
}

# No search could use more, and the core's integers hold this many.
as_core_count <- function(n) {
  min(n, .Machine$integer.max)
}

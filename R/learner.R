# What all learners share: examples go to the core as levels, and rules come back as text.

learn_classifier <- function(learner, method, examples, options, threads, call,
                             conflict = "first") {
  engine <- engine(threads, call = call)
  cuts <- new_cuts(cut_every_value, labels = sorted_labels)
  data <- one_frame(examples$frame, examples$arg)
  encoded <- encode_columns(data, names(examples$frame), cuts, engine, call)
  classes <- present_classes("prevalence", examples)
  training <- list(
    table = encoded$parts[[1]]$table,
    ordered = vapply(encoded$schemes, has_order, NA),
    labels = match(examples$classes, classes) - 1L,
    n_labels = length(classes),
    weights = evidence_weights(examples),
    are_frequencies = examples$are_frequencies
  )
  found <- with_memory_advice(
    cpp_learn(learner, training, options, engine),
    "Use fewer rows or columns, or a higher {.arg min_cases}.", call
  )
  model <- new_classifier(
    rule_text(learned_rules(encoded$schemes, found$bodies)), classes[found$label],
    classes[[found$default]], conflict, examples$outcome, method
  )
  count_training_rows(model, c(encoded, found$bodies), examples, engine)
}

# A set of all a column's labels stands for any value, unless NA is a level: R takes that as known.
learned_rules <- function(schemes, bodies) {
  rules <- level_rules(schemes, bodies)
  sets <- which(rules$terms$operator == "%in%")
  own <- schemes[match(rules$terms$column[sets], scheme_names(schemes))]
  is_all <- function(value, scheme) {
    !isTRUE(scheme$has_na_level) && length(value) == max(scheme$n_values, length(scheme$spellings))
  }
  known <- sets[unlist(Map(is_all, rules$terms$value[sets], own))]
  rules$terms$operator[known] <- "!is.na"
  rules$terms$value[known] <- list(NULL)
  rules
}

present_classes <- function(by, examples, costs = NULL, call = caller_env()) {
  classes <- order_classes(by, examples, costs, call)
  classes[examples$totals[classes] > 0]
}

# The core's generator starts from R's, so `set.seed()` controls it.
draw_seed <- function() {
  sample.int(.Machine$integer.max, 1)
}

# No search could use more, and the core's integers hold this many.
as_core_count <- function(n) {
  min(n, .Machine$integer.max)
}

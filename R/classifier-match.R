# Matches a classifier's rules against a frame, and settles their conflicts.

pick_columns <- function(frame, names) {
  set_names(.subset(frame, match_text(names, names(frame))), names)
}

# The labels in each text column of one encoded frame.
text_labels <- function(encoded) {
  columns <- set_names(encoded$parts[[1]]$table$columns, text_key(scheme_names(encoded$schemes)))
  lapply(Filter(function(column) column$kind == "text", columns), used_labels)
}

count_classes <- function(compiled, examples, first_only, engine) {
  levels <- examples$outcome$levels
  counts <- cpp_count_classes(
    compiled, examples$classes, length(levels), examples$weights, first_only, engine
  )
  colnames(counts) <- levels
  counts
}

# What each rule adds to each class's votes, in an unordered classifier.
rule_votes <- function(model) {
  classes <- rule_classes(model)[seq_len(nrow(model$rules))]
  counts <- model$counts[seq_along(classes), , drop = FALSE]
  if (model$conflict == "counts") {
    return(counts)
  }
  weight <- switch(model$conflict,
    majority = 1,
    measure_rules(counts, classes, colSums(model$counts))[[model$conflict]]
  )
  weight[is.na(weight)] <- 0
  certain_of(classes, ncol(counts)) * weight
}

certain_of <- function(classes, n_classes) {
  outer(classes, seq_len(n_classes), `==`) + 0
}

classify <- function(model, compiled, engine) {
  classes <- rule_classes(model)
  if (model$conflict == "first") {
    return(classes[cpp_first_rule(compiled, engine)])
  }
  if (model$conflict == "sum") {
    return(top_classes(ensemble_scores(model, compiled, engine), model))
  }
  votes <- cpp_sum_votes(compiled, rule_votes(model), engine)
  winners <- top_classes(votes, model)
  replace(winners, rowSums(votes) == 0, classes[[length(classes)]])
}

top_classes <- function(scores, model) {
  priority <- class_priority(model)
  priority[max.col(scores[, priority, drop = FALSE], ties.method = "first")]
}

# A tie goes to the class that comes first here: in a vote, the one with the earliest rule, and
# otherwise the label that sorts first.
class_priority <- function(model) {
  by_label <- order(text_key(model$outcome$levels), method = "radix")
  if (model$conflict == "sum") by_label else union(rule_classes(model), by_label)
}

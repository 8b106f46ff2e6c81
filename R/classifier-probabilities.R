class_probabilities <- function(model, compiled, engine) {
  if (model$conflict == "sum") {
    return(softmax(ensemble_scores(model, compiled, engine)))
  }
  by_rule <- rule_probabilities(model)
  if (model$conflict == "first") {
    return(by_rule[cpp_first_rule(compiled, engine), , drop = FALSE])
  }
  votes <- cpp_sum_votes(compiled, rule_votes(model), engine)
  totals <- rowSums(votes)
  shares <- shrink(votes, vote_shrinkage(model))
  shares[totals == 0, ] <- by_rule[rep(nrow(by_rule), sum(totals == 0)), ]
  shares
}

# The class probabilities of each rule, with the default rule last. A rule with no training rows is
# given one of its class.
rule_probabilities <- function(model) {
  counts <- model$counts
  is_unused <- rowSums(counts) == 0
  counts[is_unused, ] <- certain_of(rule_classes(model)[is_unused], ncol(counts))
  if (model$method == "rpart tree") {
    return(counts / rowSums(counts))
  }
  shrink(counts, shrinkage(model$counts))
}

# The m-estimate, from a row of counts or votes for each result.
shrink <- function(counts, by) {
  totals <- rowSums(counts)
  m <- by$fixed + by$rate * totals
  (counts + outer(m, by$prior)) / (totals + m)
}

# Unless they are counts, a rule's votes add up to 1 at most.
vote_shrinkage <- function(model) {
  by <- shrinkage(model$counts)
  if (model$conflict == "counts") by else list(prior = by$prior, fixed = 1, rate = 0)
}

# The `prior`, and its weight beside n rows: `fixed + rate * n`. Rules were chosen for their purity,
# and more of it is luck where they explain little, or where there are many of them for the rows.
shrinkage <- function(counts) {
  counts <- counts[rowSums(counts) > 0, , drop = FALSE]
  totals <- colSums(counts)
  n_rows <- max(sum(totals), 1)
  impurity <- function(counts) sum(counts - counts^2 / rowSums(counts))
  is_mixed <- sum(totals > 0) > 1
  explained <- if (is_mixed) 1 - impurity(counts) / impurity(rbind(totals)) else 1
  list(
    prior = unname(prop.table(totals + 1)),
    fixed = 2 / max(explained, 1 / n_rows),
    rate = (44 - 40 * explained) * nrow(counts) / n_rows
  )
}

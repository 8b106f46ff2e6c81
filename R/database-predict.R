# predict_types() in the database: a lazy table of the predictions, and then the columns `keep`.
predict_lazily <- function(model, table, types, call, keep = character()) {
  db <- database_of(table, NULL, call)
  query <- prediction_sql(db, model, table, types, keep)
  with_database(db, dplyr::tbl(db$con, dbplyr::sql(query)))
}

prediction_sql <- function(db, model, table, types, keep) {
  bodies <- parse_rules(model$rules$body, call = db$call)
  readings <- read_rule_columns(db, bodies, table, "new_data")
  fires <- rule_sql(db, bodies, readings, name_sql(db, column_aliases(readings)))
  predictions <- unlist(lapply(types, function(type) {
    switch(type,
      numeric = c(.pred = name_sql(db, score_names(1))),
      class = c(.pred_class = class_sql(db, model)),
      prob = set_names(probability_sql(db, model), paste0(".pred_", model$outcome$levels)),
      rule = c(.pred_rule = name_sql(db, "first_rule"))
    )
  }))
  steps <- if (model$conflict == "first" || identical(types, "rule")) {
    list(c(first_rule = case_sql(fires, seq_along(fires), length(fires) + 1L)))
  } else if (model$conflict == "sum") {
    ensemble_steps(db, model, fires)
  } else {
    summing_steps(db, fires, rule_votes(model))
  }
  keep <- setdiff(keep, names(predictions))
  cells <- c(vapply(readings, `[[`, "", "sql"), name_sql(db, keep))
  carried <- name_sql(db, column_aliases(cells))
  needed <- c(unique(bodies$terms$column), keep)
  first <- select_sql(db, c(cells, "1"), c(column_aliases(cells), "one"))
  query <- paste("SELECT", first, "FROM", table_sql(db, table, needed))
  for (step in steps) {
    selected <- toString(c(carried, select_sql(db, step)))
    query <- write_sql(db, "SELECT %s FROM (%s %s) AS [step]", selected, query, db$fence)
  }
  kept <- carried[length(readings) + seq_along(keep)]
  selected <- select_sql(db, c(predictions, kept), c(names(predictions), keep))
  write_sql(db, "SELECT %s FROM (%s %s) AS [scored]", selected, query, db$fence)
}

score_names <- function(n) {
  paste0("score", seq_len(n))
}

# What to select, in one subquery after another, to add up each column of `weights` over the rules
# that fire. The sums run in the order of the rules, as in R, so that ties fall the same way.
# Engines limit both the depth of a sum and that of subqueries, so the rules are spread over both.
summing_steps <- function(db, fires, weights) {
  step_size <- max(100, ceiling(length(fires) / db$most_steps))
  step <- (seq_along(fires) - 1) %/% step_size
  names <- score_names(ncol(weights))
  lapply(0:max(step, 0), function(s) {
    so_far <- if (s == 0) number_sql(db, numeric(length(names))) else name_sql(db, names)
    vapply(set_names(seq_along(names), names), function(k) {
      cast <- step == s & weights[, k] != 0
      points <- number_sql(db, weights[cast, k])
      terms <- sprintf("CASE WHEN %s THEN %s ELSE 0 END", fires[cast], points)
      paste(c(so_far[[k]], terms), collapse = " + ")
    }, "")
  })
}

# The intercepts come last, as in R. Odds are taken against the top score, so that none overflows.
ensemble_steps <- function(db, model, fires) {
  names <- score_names(length(model$intercepts))
  scores <- set_names(name_sql(db, names), names)
  shifted <- set_names(paste(scores, "+", number_sql(db, model$intercepts)), names)
  top <- c(scores, top = case_sql(is_highest_sql(scores), scores))
  # PostgreSQL refuses an underflow.
  odds <- write_sql(db, "CASE WHEN %1$s - [top] < -700 THEN 0 ELSE EXP(%1$s - [top]) END", scores)
  c(
    summing_steps(db, fires, rule_points(model)), list(shifted),
    if (length(scores) > 1) list(top, c(scores, set_names(odds, paste0("odds", seq_along(odds)))))
  )
}

is_highest_sql <- function(scores) {
  vapply(scores, function(own) paste(own, ">=", scores, collapse = " AND "), "")
}

by_first_rule_sql <- function(db, results) {
  rules <- split(seq_along(results), results)
  case_sql(write_sql(db, "[first_rule] IN (%s)", vapply(rules, toString, "")), names(rules))
}

class_sql <- function(db, model) {
  labels <- text_sql(db, model$outcome$levels)
  classes <- rule_classes(model)
  if (model$conflict == "first") {
    return(by_first_rule_sql(db, labels[classes]))
  }
  votes <- name_sql(db, score_names(length(labels)))
  priority <- class_priority(model)
  wins <- is_highest_sql(votes[priority])
  if (model$conflict == "sum") {
    return(case_sql(wins, labels[priority]))
  }
  no_votes <- paste(paste(votes, collapse = " + "), "= 0")
  case_sql(c(no_votes, wins), labels[c(classes[[length(classes)]], priority)])
}

probability_sql <- function(db, model) {
  if (model$conflict == "sum") {
    odds <- name_sql(db, paste0("odds", seq_along(model$intercepts)))
    return(sprintf("%s / (%s)", double_sql(db, odds), paste(odds, collapse = " + ")))
  }
  by_rule <- rule_probabilities(model)
  votes <- name_sql(db, score_names(ncol(by_rule)))
  total <- paste0("(", paste(votes, collapse = " + "), ")")
  by <- lapply(vote_shrinkage(model), number_sql, db = db)
  m <- sprintf("(%s + %s * %s)", by$fixed, by$rate, total)
  shrunk <- sprintf("(%s + %s * %s) / (%s + %s)", votes, m, by$prior, total, m)
  vapply(seq_along(votes), function(k) {
    shares <- number_sql(db, by_rule[, k])
    if (model$conflict == "first") {
      return(by_first_rule_sql(db, shares))
    }
    case_sql(paste(total, "= 0"), shares[[length(shares)]], shrunk[[k]])
  }, "")
}

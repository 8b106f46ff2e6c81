# What key_differences() finds, and what it does not. Name the parts to run, or none for all:
#
#   Rscript bench/differences-study.R planted nothing ranking
#
# DRUID_RUNS sets the runs for each rate, 200 by default; each planted kind has a fifth of that on
# each data set.
source("bench/common.R")
source("bench/six-sets.R")
`%||%` <- rlang::`%||%`
source("tests/testthat/helper-planted.R")
n_runs <- as.integer(Sys.getenv("DRUID_RUNS", 200))

run_part("planted", {
  sets <- list(
    adult = read_shared("adult"), telco = read_shared("telco-churn"),
    lending = as.data.frame(modeldata::lending_club)
  )
  runs <- do.call(rbind, lapply(lapply(sets, without_twins), function(data) {
    do.call(rbind, lapply(rep(names(planters), n_runs / 5), function(kind) {
      # Sizes vary, so that some true rules are only just over a z of 7.
      try_planted(data, kind, round(runif(1, 0.5, 1) * min(nrow(data), 15000)))
    }))
  }))
  describe <- function(own, kind) {
    data.frame(
      kind, runs = nrow(own), least_z = min(own$z), median_z = median(own$z),
      named = mean(own$named), alone = mean(own$alone),
      cut_within_2_percent = mean(own$misplaced <= 0.02, na.rm = TRUE), lines = mean(own$lines)
    )
  }
  show_table("Planted changes", c(
    Map(describe, split(runs, runs$kind)[unique(runs$kind)], unique(runs$kind)),
    list(describe(runs[runs$z < 10, ], "any, with z under 10"))
  ))
})

run_part("nothing", {
  german <- six_sets$`credit-g`
  telco <- six_sets$telco
  sets <- list(
    "telco-churn" = telco, "credit-g" = german, vote = with_outcome(read_shared("vote"), "Class"),
    "25 rows against 2,500" = transform(telco[1:2525, ], outcome = rep(1:2, c(25, 2500))),
    "40 rows of 1,000 columns" = data.frame(
      matrix(rnorm(40 * 500), 40), matrix(runif(40 * 500) < 0.5, 40), outcome = 1:2
    ),
    "a column of 500 labels" = transform(telco, label = factor(sample(500, nrow(telco), TRUE))),
    "60% of cells missing" = cbind(
      list2DF(lapply(german[-21], function(x) replace(x, runif(1000) < 0.6, NA))), german[21]
    )
  )
  show_table("Shuffles with any finding", Map(function(data, name) {
    has_any <- replicate(
      n_runs, nrow(key_differences(transform(data, outcome = sample(outcome)), by = "outcome")) > 0
    )
    data.frame(data = name, rate = mean(has_any))
  }, sets, names(sets)))
})

# The findings are refitted by glm() on the training rows: their hits alone, and with their bodies.
run_part("ranking", {
  rows <- Map(function(data, name) {
    is_first <- data$outcome == levels(data$outcome)[[1]]
    scores <- cross_validate(data, function(is_training) {
      found <- key_differences(data[is_training, ], by = "outcome")
      refit <- function(parts) {
        x <- do.call(
          cbind,
          c(1, lapply(parts, function(part) as.matrix(rule_matrix(found, data, part = part))))
        )
        weights <- suppressWarnings(
          glm.fit(x[is_training, ], is_first[is_training], family = binomial())
        )$coefficients
        area_under_curve(
          x[!is_training, ] %*% replace(weights, is.na(weights), 0), is_first[!is_training]
        )
      }
      forest <- forest_predictions(data, is_training)[, levels(data$outcome)[[1]]]
      c(
        findings = nrow(found), hits = refit("both"), with_bodies = refit(c("both", "body")),
        ranger = area_under_curve(forest, is_first[!is_training])
      )
    })
    data.frame(data = name, scores)
  }, six_sets, names(six_sets))
  show_table("Held-out AUC", with_mean(rows))
})

# How well the evidence in a result tells findings from chance: Rscript bench/evidence.R
source("bench/common.R")
source("bench/shapes.R")
set.seed(1)
n_runs <- 200

show_table("Shuffled classes", lapply(c("vote", "credit-g", "telco-churn"), function(name) {
  data <- read_shared(name)
  class <- class_columns[[name]]
  runs <- replicate(n_runs, {
    data[[class]] <- sample(data[[class]])
    rules <- do.call(druid, split_on(data, class))
    intervals <- confint(rules)
    c(nrow(rules), any(rules$p_adjusted < 0.05), any(intervals$lower > 0 | intervals$upper < 0))
  })
  data.frame(
    name,
    median_rules = median(runs[1, ]), runs_with_significant_rule = mean(runs[2, ]),
    runs_with_interval_off_zero = mean(runs[3, ])
  )
}))

noise <- function(n) {
  as.data.frame(matrix(sample(c("a", "b"), 10 * n, TRUE), n))
}

planted <- 'V1 == "a" & V2 == "b"'
show_table("A planted rule, 80% against 20%", lapply(c(500, 2000), function(n) {
  runs <- replicate(n_runs, {
    rules <- do.call(druid, lapply(c(0.8, 0.2), function(share) {
      frame <- noise(n)
      cbind(frame, y = runif(n) < ifelse(frame$V1 == "a" & frame$V2 == "b", share, 0.5))
    }))
    rules <- rules[rules$p_adjusted < 0.05 & startsWith(rules$head, "y =="), ]
    c(planted %in% rules$body, any(startsWith(rules$body, planted)))
  })
  data.frame(rows_each = n, found = mean(runs[1, ]), found_or_extended = mean(runs[2, ]))
}))

show_table("One head at 60% against 32%, in noise", lapply(c(500, 2000), function(n) {
  runs <- replicate(n_runs, {
    rules <- do.call(
      druid, lapply(c(0.6, 0.32), function(share) cbind(noise(n), y = runif(n) < share))
    )
    irrelevant <- rules[rules$length > 0 & startsWith(rules$head, "y =="), ]
    c(nrow(irrelevant), all(irrelevant$p_body >= 0.05))
  })
  data.frame(
    rows_each = n, median_irrelevant = median(runs[1, ]), runs_all_exposed = mean(runs[2, ])
  )
}))

# `share(side, a, b, z)` is the chance of the head, given V1 == "a", V2 == "a" and a normal column.
effects <- list(
  "one odds ratio, strong predictors" = function(side, a, b, z) {
    plogis(-2.5 + side + 2 * a + 1.5 * b + z)
  },
  "one odds ratio, a rare head" = function(side, a, b, z) plogis(-4.5 + side + 2.5 * a + z),
  "an interaction" = function(side, a, b, z) plogis(-1.5 + 0.7 * side + 1.5 * side * a),
  "a head confined to a segment" = function(side, a, b, z) a * (0.04 + 0.12 * side),
  "the same, discriminating overall" = function(side, a, b, z) a * (0.1 + 0.3 * side)
)
cases <- expand.grid(n = c(2000, 10000), effect = names(effects), stringsAsFactors = FALSE)
show_table("Whether a body is needed", Map(function(n, effect) {
  runs <- replicate(n_runs, {
    data <- cbind(noise(2 * n)[1:6], z = rnorm(2 * n), side = 0:1)
    data$y <- runif(2 * n) < with(data, effects[[effect]](side, V1 == "a", V2 == "a", z))
    rules <- druid(data, by = side)
    short <- distinct_rules(rules, data)
    needs_body <- function(x) x$length > 0 & x$p_adjusted < 0.05 & x$p_body < 0.05
    is_planted <- short$length == 1 & mentions(short, "V1") & mentions(short, "y")
    is_found <- any(rules$length > 0 & mentions(rules, "V1") & mentions(rules, "y"))
    c(any(needs_body(rules), needs_body(short)), is_found, any(needs_body(short) & is_planted))
  })
  data.frame(
    effect, rows_each = n, any_needs_body = mean(runs[1, ]), segment_found = mean(runs[2, ]),
    segment_kept = mean(runs[3, ])
  )
}, cases$n, cases$effect))

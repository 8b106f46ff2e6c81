# For tools/sanitize: calls every threaded part of the core, on a table large enough to start
# threads.
library(druid)
set.seed(1)
n <- 40000
data <- as.data.frame(matrix(runif(n * 22) < 0.85, n))
data$number <- replace(rnorm(n), 1:2, NA)
data$text <- sample(c("a", "b"), n, TRUE)
data$side <- factor(runif(n) < 0.3 + 0.3 * data$V1 + 0.2 * (data$text == "a"))
data$region <- letters[1 + data$V4 + rbinom(n, 2, 0.5)]
data$shop <- sample(100, n, TRUE)
data$weight <- runif(n) + data$V5

rules <- druid(data, by = "side", min_power = 0.02, max_length = 3)
few <- head(rules, 1000)
wide <- data.frame(matrix(rnorm(2000 * 150), 2000) + 2 * rnorm(2000) * 0:1, side = 0:1)
model <- ripper(side ~ ., data)
results <- list(
  one_head = druid(data, by = "side", min_power = 0, max_length = 5, head_cols = "V2"),
  one_value = druid(data[1:1500, ], by = "side", max_length = 6, head_cols = "V1", min_power = 0.2),
  evaluate_rules(few, data, by = "side"),
  distinct_rules(evaluate_rules(few, data), data),
  distinct_rules(druid(wide, by = "side", max_length = 1), wide),
  rule_matrix(few, data),
  explain_rule(rules, data, rule = 1),
  druid_sweep(data, by = "side", max_length = 2),
  c45_rules(side ~ ., data),
  cn2(side ~ V1 + V2 + text, data, ordered = FALSE),
  one_r(side ~ ., data),
  predict(model, data, type = "prob"),
  key_differences(data, by = "side"),
  key_differences(data, by = "side", outcome = "V3", clusters = "shop", weights = "weight"),
  key_differences(data, by = "region"),
  rule_ensemble(side ~ ., data),
  rule_ensemble(region ~ ., data),
  rule_ensemble(weight ~ ., data)
)
cat(length(results) + 2, "calls ran with no race.\n")

# Calls every binding once, for tools/sanitize: on large tables, so that threads start, or on tiny
# ones under gctorture().
library(druid)
is_torture <- "torture" %in% commandArgs(TRUE)
set.seed(1)
n <- if (is_torture) 24 else 40000
data <- as.data.frame(matrix(runif(n * if (is_torture) 1 else 22) < 0.85, n))
data$number <- replace(rnorm(n), 1:2, NA)
data$text <- sample(c("a", "b"), n, TRUE)
data$side <- factor(runif(n) < 0.3 + 0.3 * data$V1 + 0.2 * (data$text == "a"))

rules <- druid(
  data, by = "side", min_power = 0.02, max_length = if (is_torture) 1 else 5, head_cols = "V1"
)
few <- rules[seq_len(min(nrow(rules), if (is_torture) 2 else 2000)), ]
model <- ripper(side ~ ., data)
calls <- expression(
  druid(data, by = "side", min_power = 0.1, max_length = 3),
  druid(
    data, by = "side", min_power = 0.02, max_length = if (is_torture) 1 else 5, head_cols = "V1"
  ),
  druid:::cpp_rank_numbers(list(data$number), list(NULL), 1:3, druid:::engine()),
  evaluate_rules(few, data, by = "side"),
  c45_rules(side ~ ., data),
  cn2(side ~ V1 + text, data, ordered = FALSE),
  one_r(side ~ ., data),
  predict(model, data, type = "rule"),
  predict(model, data, type = "prob"),
  check_rules(tidy(model), data)
)
for (call in calls) {
  run <- function() {
    set.seed(2)
    eval(call)
  }
  expected <- run()
  if (is_torture) {
    gctorture(TRUE)
    tortured <- run()
    gctorture(FALSE)
    stopifnot(identical(tortured, expected))
  }
  cat("ok:", deparse(call[[1]]), "\n")
}

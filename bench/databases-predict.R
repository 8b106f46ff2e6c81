# Lazy predict() on 200 rows, for lists and votes of many rules of two conditions.
source("bench/common.R")

set.seed(1)
rows <- data.frame(class = sample(c("a", "b"), 200, TRUE), matrix(stats::runif(2000), 200))
engines <- list(sqlite = RSQLite::SQLite(), duckdb = duckdb::duckdb())
tables <- lapply(engines, function(engine) dplyr::copy_to(DBI::dbConnect(engine), rows))
condition <- function(n) sprintf("X%d > %.4f", sample(10, n, TRUE), stats::runif(n))

# nolint start: object_usage_linter. lintr does not follow source().
measure <- function(n, conflict) {
  rules <- data.frame(
    body = paste(condition(n), "&", condition(n)),
    head = sprintf('class == "%s"', sample(c("a", "b"), n, TRUE))
  )
  model <- rule_classifier(rules, rows, conflict = conflict)
  taken <- lapply(tables, function(table) {
    seconds(function() dplyr::collect(predict(model, table)), times = 3)
  })
  data.frame(rules = n, conflict, taken)
}
# nolint end

sizes <- c(250, 1000, 4000)
show_table("Seconds to predict", Map(measure, sizes, rep(c("first", "laplace"), each = 3)))

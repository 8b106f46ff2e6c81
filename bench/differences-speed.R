# The time and memory of key_differences(). Name the parts to run, or none for all:
#
#   Rscript bench/differences-speed.R peers large
source("bench/common.R")
source("bench/six-sets.R")

shared_sets <- c(
  adult = "income", "census-income-kdd" = "income", "connect-4" = "class", letter = "class",
  military = "gender", mushroom = "class", "telco-churn" = "Churn"
)

run_part("peers", {
  show_table("The commonest class against the rest", Map(function(name, class) {
    data <- with_outcome(read_shared(name), class)
    data$outcome <- factor(data$outcome == names(which.max(table(data$outcome))))
    own <- seconds(function() key_differences(data, by = "outcome"))
    plain <- setNames(data, make.names(names(data)))
    tree <- seconds(function() rpart::rpart(outcome ~ ., plain), times = 5)
    subgroups <- if (name == "adult") python_peer("subgroups", data) else NA
    data.frame(
      data = name, rows = nrow(data), seconds = own, rpart = tree, ratio = tree / own,
      pysubgroup = subgroups, its_ratio = subgroups / own
    )
  }, names(shared_sets), shared_sets))
})

run_part("large", {
  # Five numbers and five factors. `shift` moves every number.
  long <- function(n, shift) {
    is_first <- runif(n) < 0.5
    numbers <- lapply(1:5, function(i) rnorm(n) + shift * i * is_first)
    labels <- lapply(2 * 1:5 + 1, function(k) factor(letters[1:k])[sample.int(k, n, TRUE)])
    data <- list2DF(setNames(c(numbers, labels), c(paste0("x", 1:5), paste0("f", 1:5))))
    data$x1[is_first & data$f5 == "b" & data$x2 > 1] <- NA
    data$x3 <- data$x3 + 0.05 * is_first
    data$f2[is_first & runif(n) < 0.01] <- "a"
    data$outcome <- is_first
    data
  }
  tables <- list(
    "census-income-kdd" = function() with_outcome(read_shared("census-income-kdd"), "income"),
    "1M rows of 10 columns, 3 changed" = function() long(1e6, 0),
    "10M rows of 10 columns, 3 changed" = function() long(1e7, 0),
    "10M rows of 10 columns, 6 changed" = function() long(1e7, 0.1),
    "50 rows of 20,000 numbers" = function() data.frame(matrix(rnorm(1e6), 50), outcome = 1:2)
  )
  show_table("Large tables", Map(function(draw, name) {
    data <- draw()
    data.frame(
      data = name, seconds = seconds(function() key_differences(data, by = "outcome")),
      added_mb = added_megabytes("key_differences", list(data, by = "outcome"))
    )
  }, tables, names(tables)))
})

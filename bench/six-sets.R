# The data sets and the peers on which rankings are compared. Each set's class is `outcome`.

with_outcome <- function(data, name) {
  data <- as.data.frame(data)
  cbind(
    data[names(data) != name],
    outcome = if (is.numeric(data[[name]])) data[[name]] else factor(data[[name]])
  )
}

six_sets <- list(
  attrition = with_outcome(modeldata::attrition, "Attrition"),
  credit_data = with_outcome(modeldata::credit_data, "Status"),
  mlc_churn = with_outcome(modeldata::mlc_churn, "churn"),
  lending_club = with_outcome(modeldata::lending_club, "Class"),
  telco = with_outcome(read_shared("telco-churn"), "Churn"),
  "credit-g" = with_outcome(read_shared("credit-g"), "class")
)

area_under_curve <- function(scores, is_event) {
  (mean(rank(scores)[is_event]) - (sum(is_event) + 1) / 2) / sum(!is_event)
}

# The mean of `score(is_training)` over five folds, drawn once for each of `seeds`.
cross_validate <- function(data, score, seeds = 11:12) {
  folds <- lapply(seeds, function(seed) withr::with_seed(seed, sample(rep_len(1:5, nrow(data)))))
  scores <- lapply(folds, function(fold) lapply(1:5, function(k) score(fold != k)))
  as.list(colMeans(do.call(rbind, unlist(scores, recursive = FALSE))))
}

# ranger takes no missing values, so a number gets the median and a label one of its own.
filled_in <- function(data) {
  list2DF(lapply(setNames(data, make.names(names(data))), function(x) {
    if (is.numeric(x)) replace(x, is.na(x), median(x, na.rm = TRUE)) else addNA(x, ifany = TRUE)
  }))
}

fit_forest <- function(data) {
  ranger::ranger(
    dependent.variable.name = "outcome", data = data, num.trees = 300,
    probability = is.factor(data$outcome),
    num.threads = 2, verbose = FALSE
  )
}

forest_predictions <- function(data, is_training) {
  data <- filled_in(data)
  predict(fit_forest(data[is_training, ]), data[!is_training, ])$predictions
}

# What peers.py prints. DRUID_PYTHON names a Python that has pysubgroup and imodels.
python_peer <- function(name, data) {
  file <- withr::local_tempfile(fileext = ".csv")
  data$outcome <- data$outcome == levels(data$outcome)[[1]]
  write.csv(data, file, row.names = FALSE)
  python <- Sys.getenv("DRUID_PYTHON", "python3")
  as.numeric(system2(python, c("bench/peers.py", name, file), stdout = TRUE))
}

with_mean <- function(rows) {
  c(rows, list(data.frame(data = "Mean", as.list(colMeans(do.call(rbind, rows)[-1])))))
}

# Runs `code` if the command line names it, or names no part.
run_part <- function(name, code) {
  if (length(commandArgs(TRUE)) == 0 || name %in% commandArgs(TRUE)) {
    withr::with_seed(1, suppressMessages(eval(substitute(code), new.env(parent = globalenv()))))
  }
  invisible()
}

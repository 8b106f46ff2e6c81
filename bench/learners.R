# The learners beside RWeka's JRip and OneR and C50's rules, on the same folds and on one thread.
#
#   Rscript bench/learners.R                 the nine data sets that the targets are set on
#   Rscript bench/learners.R connect-4 ...   other data sets
#
# It exits with status 1 if a target is missed.
source("bench/common.R")
options(width = 100, druid.threads = 1, cli.progress_show_after = Inf)

target_sets <- c(
  "mushroom", "vote", "soybean", "credit-g", "splice", "kr-vs-kp", "tic-tac-toe", "adult", "letter"
)
sets <- if (length(commandArgs(TRUE)) > 0) commandArgs(TRUE) else target_sets

# Plain names, which the peers need.
tidy_up <- function(data) {
  names(data) <- make.names(sub("^(Class|income|Churn)$", "class", names(data)))
  data[vapply(data, function(x) length(unique(x)) > 1, NA)]
}

# Ten folds, or for a large table one 70/30 split.
test_rows <- function(n) {
  if (n > 15000) list(sample(n, round(0.3 * n))) else split(sample(n), rep_len(1:10, n))
}

# Rules are counted without the default rule.
own <- function(learner, ...) {
  list(
    fit = function(data) learner(class ~ ., data, ...),
    classify = function(model, data) suppressWarnings(predict(model, data))$.pred_class,
    count = function(model) nrow(model$rules)
  )
}

weka <- function(learner, count) {
  list(
    fit = function(data) learner(class ~ ., data, na.action = na.pass),
    classify = predict,
    count = function(model) count(rJava::.jcall(model$classifier, "S", "toString"))
  )
}

occurrences <- function(pattern) function(text) length(gregexpr(pattern, text)[[1]])

# OneR gives a tie to the first level and one_r() to the commonest class, so those are made the
# same.
one_r_by_prevalence <- function(formula, data, ...) {
  data$class <- factor(data$class, names(sort(-table(data$class))))
  RWeka::OneR(class ~ ., data, na.action = na.pass)
}

methods <- list(
  ripper = own(ripper),
  JRip = weka(RWeka::JRip, function(text) occurrences("=> class=")(text) - 1),
  c45_rules = own(c45_rules),
  C5.0 = list(
    fit = function(data) C50::C5.0(data[names(data) != "class"], data$class, rules = TRUE),
    classify = predict,
    count = function(model) model$size
  ),
  one_r = own(one_r),
  OneR = weka(one_r_by_prevalence, occurrences("->")),
  cn2 = own(cn2),
  covering = own(sequential_covering)
)

run_fold <- function(rows, data) {
  train <- data[-rows, ]
  models <- list()
  scores <- vapply(names(methods), function(name) {
    method <- methods[[name]]
    # A large table is fitted once, so a collection of earlier garbage would not average out.
    if (nrow(data) > 15000) gc()
    start <- Sys.time()
    models[[name]] <<- method$fit(train)
    time <- as.double(Sys.time() - start, units = "secs")
    is_right <- as.character(method$classify(models[[name]], data[rows, ])) == data$class[rows]
    c(accuracy = 100 * mean(is_right), rules = method$count(models[[name]]), seconds = time)
  }, numeric(3))
  weka_column <- sub(":.*", "", rJava::.jcall(models$OneR$classifier, "S", "toString"))
  weka_hits <- sum(as.character(predict(models$OneR, train)) == train$class)
  same_one_r <- summary(models$one_r)$columns$column == weka_column &&
    sum(diag(models$one_r$confusion)) == weka_hits
  list(scores = scores, same_one_r = same_one_r)
}

# Java and R both compile code on first use.
invisible(run_fold(1:10, tidy_up(read_shared("vote"))))

results <- lapply(setNames(nm = sets), function(name) {
  data <- tidy_up(read_shared(name))
  set.seed(1)
  folds <- lapply(test_rows(nrow(data)), run_fold, data)
  list(
    scores = Reduce(`+`, lapply(folds, `[[`, "scores")) / length(folds),
    same_one_r = vapply(folds, `[[`, NA, "same_one_r")
  )
})

by_set <- function(what) {
  as.data.frame(do.call(rbind, lapply(results, function(result) result$scores[what, ])))
}
accuracy <- by_set("accuracy")
rules <- by_set("rules")
time <- by_set("seconds")
with_mean <- function(table) list(cbind(data = c(sets, "mean"), rbind(table, colMeans(table))))
show_table("Accuracy (%)", with_mean(accuracy))
show_table("Rules", with_mean(round(rules, 1)))
show_table("Seconds a fit", with_mean(round(time, 3)))

target <- function(name, value, holds, bound) {
  data.frame(target = name, value = round(value, 2), bound, met = holds(value, bound))
}
speed_up <- function(ours, peer, where) min((time[[peer]] / time[[ours]])[where])
same_one_r <- unlist(lapply(results, `[[`, "same_one_r"))
is_large <- sets %in% c("adult", "letter")
targets <- list(
  target("ripper - JRip, mean accuracy", mean(accuracy$ripper - accuracy$JRip), `>=`, -0.3),
  target("ripper - JRip, worst set", min(accuracy$ripper - accuracy$JRip), `>=`, -2),
  target("ripper / JRip, rules, worst set", max(rules$ripper / rules$JRip), `<=`, 1.2),
  if (any(time$JRip > 1)) {
    target("JRip / ripper, time, if over 1 s", speed_up("ripper", "JRip", time$JRip > 1), `>=`, 10)
  },
  target("c45_rules - C5.0, mean accuracy", mean(accuracy$c45_rules - accuracy$C5.0), `>=`, -1),
  if (any(is_large)) {
    target("C5.0 / c45_rules, time, large sets", speed_up("c45_rules", "C5.0", is_large), `>=`, 2)
  },
  target("folds where one_r and OneR differ in column or training fit", sum(!same_one_r), `<=`, 0),
  if ("adult" %in% sets) {
    target("cn2 and covering, seconds on adult", max(time["adult", c("cn2", "covering")]), `<=`, 2)
  }
)
show_table("Targets", targets)
quit(status = as.integer(!all(do.call(rbind, targets)$met)))

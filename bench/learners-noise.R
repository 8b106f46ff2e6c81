# The learners on noisy data, on one thread: their probabilities beside the prior, what pruning does
# to accuracy and time, and class weights beside rpart. It exits with status 1 if a target is
# missed.
source("bench/common.R")
options(druid.threads = 1)

with_class <- function(data, name) {
  names(data)[names(data) %in% name] <- "class"
  as.data.frame(data)
}
shared <- c(
  "mushroom", "vote", "soybean", "credit-g", "splice", "kr-vs-kp", "tic-tac-toe", "adult", "letter",
  "telco-churn"
)
sets <- lapply(setNames(nm = shared), function(name) {
  with_class(read_shared(name), c("Class", "income", "Churn"))
})
sets <- c(sets, list(
  attrition = with_class(modeldata::attrition, "Attrition"),
  credit_data = with_class(modeldata::credit_data, "Status"),
  mlc_churn = with_class(modeldata::mlc_churn, "churn"),
  lending_club = with_class(modeldata::lending_club, "Class")
))

# The mean of `score(held-out probabilities, held-out classes, training classes)` over five folds.
validate <- function(data, probabilities, score) {
  set.seed(1)
  data$class <- factor(data$class)
  scores <- lapply(split(sample(nrow(data)), rep_len(1:5, nrow(data))), function(rows) {
    score(probabilities(data[-rows, ], data[rows, ]), data$class[rows], data$class[-rows])
  })
  Reduce(`+`, scores) / 5
}

predictions <- function(learner, ..., weigh = function(classes) NULL) {
  function(train, test) {
    model <- learner(class ~ ., train, ..., weights = weigh(train$class))
    suppressWarnings(augment(model, test))
  }
}

loss_and_accuracy <- function(predicted, truth, training) {
  given <- as.matrix(predicted[paste0(".pred_", levels(truth))])[cbind(seq_along(truth), truth)]
  prior <- prop.table(table(training) + 1)[truth]
  c(loss = mean(log(given)) / mean(log(prior)), accuracy = mean(predicted$.pred_class == truth))
}

learners <- list(
  ripper = predictions(ripper), c45_rules = predictions(c45_rules), one_r = predictions(one_r),
  cn2 = predictions(cn2), covering = predictions(sequential_covering),
  cn2_unpruned = predictions(cn2, prune = FALSE),
  covering_unpruned = predictions(sequential_covering, prune = FALSE)
)
scores <- lapply(learners, function(learner) {
  vapply(sets, validate, numeric(2), learner, loss_and_accuracy)
})
by_set <- function(what) {
  table <- vapply(scores, function(score) score[what, ], numeric(length(sets)))
  data.frame(data = c(names(sets), "mean"), round(rbind(table, colMeans(table)), 4))
}
loss <- by_set("loss")
accuracy <- by_set("accuracy")
show_table("Log loss as a share of the prior's (target: a mean under 1)", list(loss))
show_table("Accuracy (target: pruning loses none on average)", list(accuracy))

balance <- function(classes) ifelse(classes == "bad", 18, 1)
auc <- function(predicted, truth, training) {
  is_bad <- truth == "bad"
  (mean(rank(predicted$.pred_bad)[is_bad]) - (sum(is_bad) + 1) / 2) / sum(!is_bad)
}
weighted <- lapply(
  setNames(nm = c("ripper", "c45_rules", "one_r", "cn2", "sequential_covering")),
  function(name) predictions(match.fun(name), weigh = balance)
)
weighted$rpart <- function(train, test) {
  tree <- rpart::rpart(class ~ ., train, weights = balance(train$class))
  list(.pred_bad = predict(tree, test)[, "bad"])
}
show_table(
  "AUC on lending_club, with the rare class weighted 18 to 1",
  list(data.frame(lapply(weighted, validate, data = sets$lending_club, score = auc)))
)

noisy <- function(n, signal) {
  set.seed(1)
  x <- matrix(runif(8 * n), n)
  data.frame(x, class = switch(signal,
    none = runif(n) < 0.5,
    box = xor(x[, 1] > 0.5 & x[, 2] > 0.3, runif(n) < 0.2),
    slope = x[, 1] + x[, 2] - x[, 3] + rnorm(n, sd = 0.4) > 0.5
  ))
}
growth <- expand.grid(
  signal = c("none", "box", "slope"), learner = c("cn2", "sequential_covering"),
  stringsAsFactors = FALSE
)
growth <- cbind(growth, t(mapply(function(signal, learner) {
  vapply(c(small = 6000, large = 60000), function(n) {
    data <- noisy(n, signal)
    seconds(function() match.fun(learner)(class ~ ., data))
  }, 0)
}, growth$signal, growth$learner, USE.NAMES = FALSE)))
growth$ratio <- growth$large / growth$small
show_table("Seconds for 6,000 and 60,000 noisy rows (target: at most 20 times)", list(growth))

means <- accuracy[nrow(accuracy), ]
quit(status = as.integer(any(
  loss[nrow(loss), -1] >= 1, growth$ratio > 20, means$cn2 < means$cn2_unpruned,
  means$covering < means$covering_unpruned
)))

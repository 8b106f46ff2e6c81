# rule_ensemble() beside rpart, ranger and FIGS, on the same folds. Name the parts to run, or none
# for all:
#
#   Rscript bench/ensemble.R six wide classes numbers noise large
source("bench/common.R")
source("bench/six-sets.R")

run_part("six", {
  rows <- Map(function(data, name) {
    is_first <- data$outcome == levels(data$outcome)[[1]]
    scores <- cross_validate(data, function(is_training) {
      truth <- is_first[!is_training]
      loss <- function(p) -mean(log(pmax(ifelse(truth, p, 1 - p), 1e-15)))
      model <- rule_ensemble(outcome ~ ., data[is_training, ])
      own <- suppressWarnings(predict(model, data[!is_training, ], type = "prob"))[[1]]
      tree <- predict(rpart::rpart(outcome ~ ., data[is_training, ]), data[!is_training, ])[, 1]
      figs <- python_peer("figs", cbind(filled_in(data), training = is_training))[-1]
      c(
        rules = glance(model)$rules, auc = area_under_curve(own, truth),
        ranger = area_under_curve(forest_predictions(data, is_training)[, 1], truth),
        figs = area_under_curve(figs, truth), rpart = area_under_curve(tree, truth),
        log_loss = loss(own), rpart_loss = loss(tree),
        prior_loss = loss(mean(is_first[is_training])),
        slope = coef(glm(truth ~ qlogis(own), binomial()))[[2]]
      )
    })
    data.frame(data = name, scores)
  }, six_sets, names(six_sets))
  show_table("Held-out AUC, log loss, and the slope of calibration", with_mean(rows))
})

run_part("wide", {
  data("Sonar", "Ionosphere", package = "mlbench", envir = environment())
  columns <- matrix(rnorm(200 * 1000), 200)
  sets <- list(
    Sonar = with_outcome(get("Sonar"), "Class"),
    Ionosphere = with_outcome(get("Ionosphere"), "Class"),
    ad_data = with_outcome(modeldata::ad_data, "Class"),
    pd_speech = with_outcome(modeldata::pd_speech, "class"),
    "5 of 1,000 matter" = data.frame(
      columns, outcome = factor(rowSums(columns[, 1:5]) > rnorm(200))
    )
  )
  show_table("Short, wide tables: held-out AUC", with_mean(Map(function(data, name) {
    data.frame(data = name, cross_validate(data, function(is_training) {
      area <- function(p) area_under_curve(p, as.integer(data$outcome[!is_training]) == 1)
      model <- rule_ensemble(outcome ~ ., data[is_training, ])
      tree <- rpart::rpart(outcome ~ ., data[is_training, ], xval = 0)
      c(
        rows = nrow(data), columns = ncol(data) - 1,
        auc = area(predict(model, data[!is_training, ], type = "prob")[[1]]),
        ranger = area(forest_predictions(data, is_training)[, 1]),
        rpart = area(predict(tree, data[!is_training, ])[, 1])
      )
    }))
  }, sets, names(sets))))
})

run_part("classes", {
  show_table("Several classes: accuracy", lapply(c("splice", "soybean", "letter"), function(name) {
    data <- read_shared(name)
    data <- with_outcome(data, grep("^class$", names(data), ignore.case = TRUE, value = TRUE))
    data.frame(data = name, cross_validate(data, function(is_training) {
      right <- function(classes) mean(as.character(classes) == data$outcome[!is_training])
      model <- rule_ensemble(outcome ~ ., data[is_training, ])
      tree <- rpart::rpart(outcome ~ ., data[is_training, ], xval = 0)
      forest <- forest_predictions(data, is_training)
      c(
        rules = glance(model)$rules,
        accuracy = right(suppressWarnings(predict(model, data[!is_training, ]))[[1]]),
        rpart = right(predict(tree, data[!is_training, ], type = "class")),
        ranger = right(colnames(forest)[max.col(forest)])
      )
    }))
  }))
})

run_part("numbers", {
  sets <- list(
    Boston = with_outcome(MASS::Boston, "medv"),
    concrete = with_outcome(modeldata::concrete, "compressive_strength"),
    ames = with_outcome(modeldata::ames, "Sale_Price")
  )
  show_table("Numeric outcomes: held-out R squared", Map(function(data, name) {
    data.frame(data = name, cross_validate(data, function(is_training) {
      truth <- data$outcome[!is_training]
      explained <- function(guess) 1 - mean((truth - guess)^2) / mean((truth - mean(truth))^2)
      model <- rule_ensemble(outcome ~ ., data[is_training, ])
      tree <- rpart::rpart(outcome ~ ., data[is_training, ], xval = 0)
      c(
        r_squared = explained(suppressWarnings(predict(model, data[!is_training, ]))[[1]]),
        rpart = explained(predict(tree, data[!is_training, ])),
        ranger = explained(forest_predictions(data, is_training))
      )
    }))
  }, sets, names(sets)))
})

run_part("noise", {
  show_table("Shuffled classes, 100 runs", Map(function(data, name) {
    n_rules <- replicate(100, {
      glance(rule_ensemble(outcome ~ ., transform(data, outcome = sample(outcome))))$rules
    })
    data.frame(data = name, runs_with_no_rule = mean(n_rules == 0))
  }, six_sets[c(1, 2, 6)], names(six_sets)[c(1, 2, 6)]))
})

run_part("large", {
  adult <- with_outcome(read_shared("adult"), "income")
  is_training <- runif(nrow(adult)) < 0.7
  training <- adult[is_training, ]
  complete <- filled_in(adult)
  area <- function(p) area_under_curve(p, as.integer(adult$outcome[!is_training]) == 1)
  model <- rule_ensemble(outcome ~ ., training)
  figs <- python_peer("figs", cbind(complete, training = is_training))
  show_table("Adult, one 70/30 split", list(data.frame(
    learner = c("rule_ensemble()", "ranger", "FIGS"),
    auc = c(
      area(predict(model, adult[!is_training, ], type = "prob")[[1]]),
      area(forest_predictions(adult, is_training)[, 1]), area(figs[-1])
    ),
    seconds = c(
      seconds(function() rule_ensemble(outcome ~ ., training)),
      seconds(function() fit_forest(complete[is_training, ])), figs[[1]]
    )
  )))
  census <- with_outcome(read_shared("census-income-kdd"), "income")
  show_table("census-income-kdd", list(data.frame(
    seconds = seconds(function() rule_ensemble(outcome ~ ., census)),
    added_mb = added_megabytes("rule_ensemble", list(as.formula("outcome ~ .", baseenv()), census))
  )))
})

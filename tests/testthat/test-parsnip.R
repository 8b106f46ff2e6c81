skip_if_not_installed("parsnip", "1.1.0")

data <- mixed_examples(300, 1)[c("real", "count", "size", "class")]

test_that("each engine predicts as its learner does", {
  for (engine in c("ripper", "c45_rules", "cn2", "sequential_covering", "one_r")) {
    fitted <- seeded(parsnip::fit, decision_rules(engine = engine, min_n = 4), class ~ ., data)
    direct <- seeded(match.fun(engine), class ~ ., data, min_cases = 4)
    expect_identical(predict(fitted, data), predict(direct, data))
    expect_identical(predict(fitted, data, type = "prob"), predict(direct, data, type = "prob"))
  }
})

test_that("a specification takes engine arguments and can be updated", {
  spec <- update(parsnip::set_engine(decision_rules(), "cn2", ordered = FALSE), min_n = 10)
  fitted <- parsnip::extract_fit_engine(parsnip::fit_xy(spec, data[-4], data$class))
  expect_identical(fitted$counts, cn2(class ~ ., data, ordered = FALSE, min_cases = 10)$counts)
})

test_that("workflows pass case weights through resampling", {
  skip_if_not_installed("workflows")
  skip_if_not_installed("rsample")
  withr::local_seed(1)
  data$n <- parsnip::frequency_weights(rep_len(1:3, nrow(data)))
  flow <- workflows::workflow(class ~ ., decision_rules(engine = "cn2"))
  flow <- workflows::add_case_weights(flow, n)
  for (split in rsample::vfold_cv(data, 3)$splits) {
    fitted <- parsnip::fit(flow, rsample::analysis(split))
    direct <- cn2(class ~ ., rsample::analysis(split), weights = n)
    held_out <- rsample::assessment(split)
    expect_identical(predict(fitted, held_out), predict(direct, held_out))
  }
})

test_that("the kind of case weights reaches the learner", {
  spec <- decision_rules(engine = "cn2")
  nobs <- function(weights) {
    glance(parsnip::fit(spec, class ~ ., data, case_weights = weights)$fit)$nobs
  }
  expect_equal(nobs(parsnip::frequency_weights(rep(2L, 300))), 600)
  expect_equal(nobs(parsnip::importance_weights(rep_len(1:3, 300))), 300)
})

test_that("every engine argument can be tuned on a default grid", {
  skip_on_cran()
  skip_if_not_installed("tune")
  withr::local_seed(1)
  folds <- rsample::vfold_cv(data, 2)
  fixed <- c("formula", "data", "...", "x", "y", "min_cases", "costs", "weights", "threads")
  for (engine in c("ripper", "c45_rules", "cn2", "sequential_covering", "one_r")) {
    names <- setdiff(names(formals(engine)), fixed)
    marks <- rlang::rep_named(names, list(quote(tune::tune())))
    spec <- decision_rules(min_n = tune::tune())
    spec <- rlang::inject(parsnip::set_engine(spec, engine, !!!marks))
    tuned <- tune::tune_grid(spec, class ~ ., folds, grid = 5)
    scores <- tune::collect_metrics(tuned)
    expect_identical(nrow(tune::collect_notes(tuned)), 0L)
    expect_length(unique(scores$.config), 5)
    expect_true(all(lengths(lapply(scores[c("min_n", names)], unique)) > 1))
  }
})

test_that("an ensemble is an engine for classes and for numbers, and can be tuned", {
  skip_on_cran()
  skip_if_not_installed("tune")
  withr::local_seed(1)
  spec <- decision_rules(engine = "rule_ensemble")
  expect_equal(
    predict(parsnip::fit(spec, Species ~ ., iris), iris, type = "prob"),
    predict(rule_ensemble(Species ~ ., iris), iris, type = "prob")
  )
  spec <- decision_rules("regression", "rule_ensemble")
  expect_equal(
    predict(parsnip::fit(spec, Temp ~ ., airquality), airquality),
    predict(rule_ensemble(Temp ~ ., airquality), airquality)
  )
  spec <- parsnip::set_engine(
    spec, "rule_ensemble", max_rules = tune::tune(), max_length = tune::tune()
  )
  tuned <- tune::tune_grid(spec, Temp ~ ., rsample::vfold_cv(airquality, 2), grid = 5)
  expect_length(unique(tune::collect_metrics(tuned)$.config), 5)
})

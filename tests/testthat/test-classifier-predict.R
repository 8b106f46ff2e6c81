train <- mixed_examples(600, 1)
model <- seeded(c45_rules, class ~ ., train)
expected <- predict(model, train)

test_that("predictions do not depend on how the frame is laid out", {
  other <- rev(train[names(train) != "class"])
  other$extra <- as.list(seq_len(nrow(other)))
  other$size <- factor(other$size, rev(levels(other$size)), ordered = FALSE)
  other$`odd name` <- factor(other$`odd name`, c("unused", unique(other$`odd name`)))
  attr(other$moment, "tzone") <- "Asia/Tokyo"
  expect_identical(expect_silent(predict(model, other)), expected)
})

test_that("there is one row out for each row in", {
  blank <- as.data.frame(lapply(train, function(x) c(NA, NA)), check.names = FALSE)
  expect_identical(classes_of(model, blank), rep(model$default, 2))
  voting <- cn2(class ~ ., train, ordered = FALSE)
  for (type in c("class", "prob", "rule")) {
    for (fit in list(model, voting)) {
      all <- predict(fit, train, type = type)
      expect_identical(predict(fit, train[0, ], type = type), all[0, ])
      expect_identical(predict(fit, train[7, ], type = type), all[7, ])
      # Enough rows for several blocks and threads.
      rows <- rep_len(seq_len(nrow(train)), 40000)
      expect_true(identical(predict(fit, vctrs::vec_slice(train, rows), type = type), all[rows, ]))
    }
  }
})

test_that("no probability is 0 or 1, and on noisy data they beat the prior", {
  test <- mixed_examples(2000, 2)
  truth <- cbind(seq_len(2000), test$class)
  prior <- prop.table(table(train$class))[test$class]
  pure <- transform(iris, Species = factor(Species, c(levels(Species), "unseen")))
  for (learner in learners) {
    probabilities <- as.matrix(predict(seeded(learner, class ~ ., train), test, type = "prob"))
    expect_gt(mean(log(probabilities[truth])), mean(log(prior)))
    probabilities <- as.matrix(predict(seeded(learner, Species ~ ., pure), pure, type = "prob"))
    expect_true(all(probabilities > 0 & probabilities < 1))
  }
})

test_that("an unseen level satisfies no condition, with one warning that names it", {
  unseen <- missing <- train[1:50, ]
  unseen$`odd name` <- "{stop()}"
  unseen$size <- "huge"
  missing[c("odd name", "size")] <- NA
  warnings <- capture_warnings(predicted <- predict(model, unseen))
  expect_length(warnings, 1)
  expect_match(warnings, "{stop()}", fixed = TRUE)
  expect_match(warnings, "huge")
  expect_identical(predicted, predict(model, missing))
})

test_that("a label is the same in any encoding", {
  data <- data.frame(x = rep(c("caf\u00e9", "\u8336"), 10), class = c("\u00e9t\u00e9", "hiver"))
  latin1 <- data.frame(x = iconv("caf\u00e9", "UTF-8", "latin1"))
  expect_identical(expect_silent(classes_of(one_r(class ~ x, data), latin1)), "\u00e9t\u00e9")
})

test_that("bad input at prediction gets an error that names the cause", {
  expect_error(predict(model, train[-1]), "real", class = "druid_error_missing_column")
  expect_error(predict(model, newdata = train), "new_data", class = "druid_error_argument")
  expect_error(predict(model), "new_data", class = "druid_error_argument")
  expect_error(predict(model, train, type = "response"), "type", class = "druid_error_argument")
  train$real <- as.character(train$real)
  expect_error(predict(model, train), "real", class = "druid_error_column_types")
  model$version <- 3L
  expect_error(predict(model, train), class = "druid_error_version")
})

test_that("a saved model predicts the same in a new session", {
  skip_if_not_installed("callr")
  file <- withr::local_tempfile()
  saveRDS(model, file)
  predicted <- callr::r(args = list(file, train), function(file, data) {
    library(druid)
    predict(readRDS(file), data)
  })
  expect_identical(predicted, expected)
})

# Never write these files again: they stand for what users have saved.
test_that("classifiers saved in format 1 still open", {
  saved <- readRDS(test_path("fixtures", "classifiers-v1.rds"))
  for (i in seq_along(saved$models)) {
    expect_identical(predict(saved$models[[i]], saved$data), saved$predictions[[i]][1])
    expect_output(print(saved$models[[i]]), "otherwise")
  }
  table <- read.csv(test_path("fixtures", "classifier-v1.csv"), check.names = FALSE)
  expect_equal(augment(rule_classifier(table), saved$data), augment(saved$models[[1]], saved$data))
})

test_that("rules on one column fire as R would have them, whether or not they overlap", {
  withr::local_seed(8)
  rows <- data.frame(x = c(NA, runif(4999)), y = sample(c("a", "b"), 5000, TRUE))
  apart <- c(sprintf("x >= %g & x < %g", 0:8 / 10, 1:9 / 10), "is.na(x)")
  for (body in list(apart, c(apart, "x > 0.85"))) {
    model <- rule_classifier(data.frame(body, head = 'y == "a"'), rows)
    holds <- cbind(sapply(body, holds_in, rows), TRUE)
    expect_equal(predict(model, rows, type = "rule")$.pred_rule, max.col(holds, "first"))
  }
})

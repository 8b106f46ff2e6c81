skip_if_not_installed("rpart")

test_that("the rules equal a tree that has no surrogates to use, missing values and all", {
  for (seed in 1:3) {
    for (use in 0:2) {
      control <- list(cp = 0, minsplit = 6, maxsurrogate = 0, usesurrogate = use, xval = 0)
      tree <- rpart::rpart(class ~ ., na.omit(tree_data(300, seed)), control = control)
      expect_same_as_tree(tree, tree_data(500, seed + 10))
      tree <- rpart::rpart(class ~ ., tree_data(300, seed), control = control)
      expect_same_as_tree(tree, tree_data(500, seed + 10))
    }
  }
})

test_that("the rules equal a tree with surrogates on complete rows", {
  data <- tree_data(500, 1)
  expect_same_as_tree(rpart::rpart(class ~ ., data, cp = 0.002), na.omit(data))
  expect_same_as_tree(rpart::rpart(Species ~ ., iris, cp = 1), iris)
  expect_same_as_tree(rpart::rpart(factor(am) ~ ., mtcars, weights = carb), mtcars)
  parms <- list(prior = c(0.3, 0.7), loss = matrix(c(0, 1, 3, 0), 2))
  expect_same_as_tree(rpart::rpart(Kyphosis ~ ., rpart::kyphosis, parms = parms), rpart::kyphosis)
})

test_that("a factor's NA level goes where the tree sends it", {
  for (first in list(NA, c(NA, "u"))) {
    data <- data.frame(f = addNA(factor(rep(c(NA, "u", "v", "w"), c(60, 40, 40, 40)))))
    data$class <- factor(data$f %in% first)
    tree <- rpart::rpart(class ~ f, data)
    expect_silent(expect_same_as_tree(tree, data))
  }
})

test_that("the leaves' rules are mutually exclusive and exhaustive", {
  tree <- rpart::rpart(Species ~ ., iris, cp = 0, minsplit = 4)
  model <- as_rule_classifier(tree, fallback = FALSE)
  expect_identical(nrow(model$rules), sum(tree$frame$var == "<leaf>"))
  expect_identical(check_rules(model, iris)$answer, rep("yes", 4))
})

test_that("other trees are refused", {
  expect_error(as_rule_classifier(rpart::rpart(mpg ~ ., mtcars)), class = "druid_error_argument")
  tree <- rpart::rpart(Species ~ log(Petal.Width), iris)
  expect_error(as_rule_classifier(tree), "log", class = "druid_error_formula")
  tree <- rpart::rpart(y ~ x, data.frame(x = 1:60, y = addNA(rep(c("a", NA), each = 30))))
  expect_error(as_rule_classifier(tree), "NA", class = "druid_error_outcome")
  tree <- rpart::rpart(Species ~ day, cbind(iris, day = .Date(1:150)))
  expect_error(as_rule_classifier(tree), "day", class = "druid_error_formula")
})

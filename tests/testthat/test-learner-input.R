test_that("every way to give the data leads to the same model", {
  model <- one_r(Species ~ ., iris)
  expect_identical(iris |> one_r(Species ~ .), model)
  expect_identical(iris |> one_r(formula = Species ~ .), model)
  expect_identical(one_r(iris[-5], iris$Species), model)
  expect_identical(one_r(iris, "Species"), model)
  expect_identical(one_r(x = as.matrix(iris[-5]), y = iris["Species"]), model)
  expect_identical(one_r(x = iris, y = iris[[5]]), model)
  expect_identical(one_r(Species ~ ., tibble::as_tibble(iris)), model)
})

test_that("a formula chooses columns", {
  used <- function(formula) summary(one_r(formula, iris))$columns$column
  expect_identical(used(Species ~ . - Petal.Width), "Petal.Length")
  expect_identical(used(Species ~ Sepal.Width + Sepal.Length), "Sepal.Length")
  expect_error(used(Species ~ log(Sepal.Width)), "log", class = "druid_error_formula")
  expect_error(used(~.), class = "druid_error_formula")
  expect_error(used(Species ~ . - Petal), "Petal", class = "druid_error_missing_column")

  wide <- as.data.frame(diag(2000)[rep(1:2, 10), ])
  wide$class <- c("a", "b")
  expect_identical(glance(ripper(reformulate(names(wide)[1:2000], "class"), wide))$accuracy, 1)
})

test_that("the class may be text, logical, ordered, or numbers made a factor", {
  model <- one_r(factor(am) ~ wt, mtcars)
  expect_identical(levels(predict(model, mtcars)$.pred_class), c("0", "1"))
  expect_identical(tidy(rule_classifier(tidy(model), mtcars)), tidy(model))
  expect_identical(one_r(am ~ wt, transform(mtcars, am = am == 1))$rules$head[[1]], "am == TRUE")
  data <- transform(iris, Species = as.ordered(Species))
  expect_identical(predict(one_r(Species ~ ., data), data)$.pred_class[1:50], data$Species[1:50])
})

test_that("rows and columns are never left out in silence", {
  data <- iris
  data$Species[1:3] <- NA
  expect_message(
    model <- one_r(Species ~ ., data), "3 rows", class = "druid_message_missing_outcome"
  )
  expect_identical(model, one_r(Species ~ ., iris[-(1:3), ]))

  data <- cbind(id = paste0("r", 1:150), iris)
  expect_message(model <- one_r(Species ~ ., data), "id", class = "druid_message_identifier")
  expect_identical(model, one_r(Species ~ ., iris))
  expect_message(model <- ripper(Species ~ ., data[c(1, 6)]), class = "druid_message_identifier")
  expect_identical(nrow(model$rules), 0L)
})

test_that("bad input gets an error that names the cause", {
  expect_error(ripper(mpg ~ ., mtcars), "factor", class = "druid_error_outcome")
  expect_error(ripper(factor(x) ~ ., data.frame(x = 0:1e4, y = 1)), class = "druid_error_outcome")
  expect_error(ripper(Species ~ ., iris[0, ]), "no rows", class = "druid_error_data")
  expect_error(ripper(Species ~ ., iris[5]), "no predictors", class = "druid_error_data")
  expect_error(ripper(Species ~ 1, iris), "no predictors", class = "druid_error_data")
  expect_error(ripper(Species ~ .), "data", class = "druid_error_data")
  expect_error(ripper(y ~ ., data.frame(x = 1, y = NA)), "missing", class = "druid_error_outcome")
  expect_error(ripper(y ~ ., data.frame(x = I(list(1)), y = "a")), class = "druid_error_column")
  expect_error(ripper("Species ~ .", iris), "formula", class = "druid_error_argument")
  expect_error(ripper(iris[-5], iris$Species[-1]), "each row", class = "druid_error_argument")
  expect_error(ripper(iris), "`y`", class = "druid_error_argument")
  expect_error(ripper(), "formula", class = "druid_error_argument")
  expect_error(ripper(Species ~ ., iris, pases = 1), "passes", class = "druid_error_argument")
  for (weights in list(1:3, rep(-1, 150), rep(0, 150), c(NA, 1:149), rep("1", 150))) {
    expect_error(
      ripper(Species ~ ., iris, weights = weights), "weights", class = "druid_error_argument"
    )
  }
  expect_error(cn2(Species ~ ., iris, beam = 0), "beam", class = "druid_error_argument")
  expect_error(
    cn2(Species ~ ., iris, ordered = FALSE, measure = "entropy"), class = "druid_error_argument"
  )
  expect_error(
    c45_rules(Species ~ ., iris, confidence = 25), "confidence", class = "druid_error_argument"
  )
  expect_error(sequential_covering(Species ~ ., iris, m = 0), "`m`", class = "druid_error_argument")
})

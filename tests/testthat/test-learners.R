train <- mixed_examples(600, 1)
test <- mixed_examples(300, 2)

for (name in names(learners)) {
  learner <- learners[[name]]
  model <- seeded(learner, class ~ ., train)

  test_that(paste(name, "predicts what its rules give when run in R"), {
    rules <- tidy(model)
    counts <- as.matrix(rules[paste0("n_", levels(train$class))])
    covers <- run_bodies(rules$body, test)
    first <- max.col(covers, "first")
    if (model$conflict == "first") {
      votes <- counts[first, ]
      expect_identical(predict(model, test)$.pred_class, rules$class[first])
      decided <- factor(max.col(run_bodies(rules$body, train), "first"), rules$rule)
      expect_equal(counts, unclass(table(decided, train$class)), ignore_attr = TRUE)
    } else {
      covers[, nrow(rules)] <- first == nrow(rules)
      votes <- covers %*% counts
      chosen <- votes[cbind(seq_along(first), as.integer(predict(model, test)$.pred_class))]
      expect_equal(chosen[first < nrow(rules)], apply(votes, 1, max)[first < nrow(rules)])
    }
    is_counted <- rowSums(votes) > 0
    probabilities <- as.matrix(predict(model, test, type = "prob"))
    expected <- shrunk(votes, counts)
    expect_equal(probabilities[is_counted, ], expected[is_counted, ], ignore_attr = TRUE)
    expect_equal(rowSums(probabilities), rep(1, nrow(test)))
    expect_gt(mean(classes_of(model, test) == test$class), max(prop.table(table(test$class))))
  })

  test_that(paste(name, "is rebuilt from its tidy table"), {
    file <- withr::local_tempfile()
    write.csv(tidy(model), file, row.names = FALSE)
    expected <- augment(model, test)
    expect_identical(augment(rule_classifier(tidy(model), train), test), expected)
    expect_identical(augment(rule_classifier(read.csv(file, check.names = FALSE)), test), expected)
  })

  test_that(paste(name, "depends on the seed, and not on threads, interface or level order"), {
    other <- train
    other$class <- factor(other$class, rev(levels(other$class)))
    other$`odd name` <- factor(other$`odd name`, c("unused", unique(other$`odd name`)))
    expect_identical(seeded(learner, class ~ ., other, threads = 1)$rules, model$rules)
    expect_identical(seeded(learner, x = train[-8], y = train$class), model)
  })

  test_that(paste(name, "follows case weights"), {
    data <- data.frame(
      x = rep(c("a", "b"), each = 40), class = rep(c("p", "q", "q", "p"), c(30, 10, 30, 10))
    )
    weights <- rep(c(1, 12, 1, 12), c(30, 10, 30, 10))
    for (scale in c(1, 1e-3)) {
      weighted <- seeded(learner, class ~ x, data, weights = weights * scale)
      expect_identical(classes_of(weighted, data[c(1, 80), ]), c("q", "p"))
      expect_equal(glance(weighted)$accuracy, 0.8, tolerance = 1e-5)
    }
  })

  test_that(paste(name, "gives a sensible model for degenerate data"), {
    always <- function(data) unique(classes_of(seeded(learner, class ~ ., data), data))
    expect_identical(always(data.frame(x = 1, class = "a")), "a")
    expect_identical(always(data.frame(x = 1:30, class = factor("b", c("a", "b")))), "b")
    class <- rep(c("a", "b"), c(10, 20))
    expect_identical(always(data.frame(x = 1, y = NA, z = NA_real_, w = NA_character_, class)), "b")
    extreme <- data.frame(x = rep(c(-Inf, 1e308, Inf), each = 20), class = gl(3, 20))
    expect_identical(glance(seeded(learner, class ~ x, extreme))$accuracy, 1)
    close <- data.frame(x = rep(2^52 + 0:1, each = 20), class = gl(2, 20))
    expect_identical(glance(seeded(learner, class ~ x, close))$accuracy, 1)
  })
}

test_that("whole weights are the same as repeated rows", {
  weights <- rep_len(0:3, nrow(train))
  repeated <- train[rep(seq_along(weights), weights), ]
  for (learner in learners[c("c45_rules", "one_r", "cn2", "cn2_unordered", "covering")]) {
    expect_equal(
      tidy(seeded(learner, class ~ ., train, weights = weights)),
      tidy(seeded(learner, class ~ ., repeated))
    )
  }
  titanic <- seeded(ripper, Survived ~ ., as.data.frame(Titanic), weights = Freq)
  expect_identical(glance(titanic)$nobs, 2201)
  expect_match(titanic$rules$body[[1]], 'Sex == "Female"')
})

test_that("different seeds give different RIPPER rules", {
  withr::local_seed(1)
  expect_false(identical(ripper(class ~ ., train)$rules, ripper(class ~ ., train)$rules))
})

test_that("a learner shows progress and stops at Ctrl-C", {
  expect_interrupted(
    quote(druid::cn2(class ~ ., data, alpha = 1, beam = 500)), mixed_examples(1e5, 3),
    "Learning rules"
  )
})

test_that("a learner keeps to the memory limit", {
  withr::local_options(druid.max_memory = 1e4)
  expect_error(ripper(class ~ ., train), class = "druid_error_memory")
})

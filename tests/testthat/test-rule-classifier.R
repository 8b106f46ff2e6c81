test_that("the vertebrate rules fire as in the textbook", {
  model <- rule_classifier(vertebrate_rules, vertebrates)
  animals <- data.frame(
    name = c("hawk", "grizzly bear", "lemur", "turtle", "dogfish shark"),
    blood = c("warm", "warm", "warm", "cold", "cold"),
    birth = c("no", "yes", "yes", "no", "yes"),
    fly = c("yes", "no", "no", "no", "no"),
    water = c("no", "no", "no", "sometimes", "yes")
  )
  fired <- predict(model, animals, type = "rule")
  expect_identical(fired$.pred_rules, list(1L, 3L, 3L, 4:5, integer()))
  expect_identical(fired$.pred_rule, c(1L, 3L, 3L, 4L, 6L))
  expect_identical(classes_of(model, animals)[1:4], c("birds", "mammals", "mammals", "reptiles"))

  expect_equal(glance(model)$accuracy, 15 / 20)
  is_uncovered <- predict(model, vertebrates, type = "rule")$.pred_rule == 6
  expect_identical(vertebrates$name[is_uncovered], "leopard shark")
  expect_identical(tidy(model)$cases, c(3, 2, 6, 8, 0, 1))
})

test_that("rules are ordered by rule or by class", {
  order_of <- function(order, ...) {
    model <- rule_classifier(vertebrate_rules[5:1, ], vertebrates, order = order, ...)
    match(model$rules$body, vertebrate_rules$body)
  }
  expect_identical(order_of("given"), 5:1)
  expect_identical(order_of("accuracy"), c(3L, 2L, 1L, 5L, 4L))
  expect_identical(order_of("coverage"), c(4L, 3L, 5L, 1L, 2L))
  expect_identical(order_of("size"), c(4:1, 5L))
  expect_identical(order_of("prevalence"), c(3L, 1L, 4L, 2L, 5L))
  expect_identical(order_of("rarity"), c(5L, 2L, 1L, 4L, 3L))
  costs <- c(fishes = 9, reptiles = 7, mammals = 5, birds = 3, amphibians = 1)
  expect_identical(order_of("cost", costs = costs), c(2L, 4L, 3L, 1L, 5L))
  expect_error(order_of("cost"), "costs", class = "druid_error_argument")
  expect_error(order_of("size", costs = costs), "costs", class = "druid_error_argument")
  expect_error(order_of("cost", costs = costs[-1]), "fishes", class = "druid_error_argument")
})

test_that("unordered rules vote", {
  vote <- function(conflict, ...) {
    model <- rule_classifier(vertebrate_rules, vertebrates, conflict = conflict)
    augment(model, vertebrates[vertebrates$name == "turtle", ])
  }
  # R4 is right on 4 of its 10 rows, and R5 on 2 of its 4.
  counts <- rule_classifier(vertebrate_rules, vertebrates, conflict = "counts")$counts
  prior <- as.list(prop.table(colSums(counts) + 1))
  expect_equal(vote("majority")$.pred_reptiles, (1 + prior$reptiles) / 3)
  expect_identical(as.character(vote("majority")$.pred_class), "reptiles")
  expect_equal(vote("accuracy")$.pred_amphibians, (0.5 + prior$amphibians) / 1.9)
  expect_identical(as.character(vote("accuracy")$.pred_class), "amphibians")
  expect_equal(vote("laplace")$.pred_reptiles, (5 / 15 + prior$reptiles) / (5 / 15 + 3 / 9 + 1))
  votes <- rbind(colSums(counts[4:5, ]))
  expect_equal(prop.table(votes)[[1, "reptiles"]], 5 / 14)
  expect_equal(vote("counts")$.pred_reptiles, shrunk(votes, counts)[[1, "reptiles"]])

  for (conflict in conflict_methods) {
    model <- rule_classifier(vertebrate_rules, vertebrates, conflict = conflict, default = "birds")
    expect_identical(classes_of(model, vertebrates[10, ]), "birds")
    expect_identical(
      augment(rule_classifier(tidy(model)), vertebrates), augment(model, vertebrates)
    )
  }
})

test_that("mined rules make a classifier", {
  mined <- druid(iris[c(1:50, 101:105), ], iris[46:150, ], head_cols = Species, min_support = 0.05)
  model <- rule_classifier(mined, iris, order = "accuracy")
  expect_setequal(model$rules$body, mined$body)
  expect_identical(rule_quality(model, iris)$accuracy[[1]], max(rule_quality(mined, iris)$accuracy))
})

test_that("bad rules get an error that names the cause", {
  build <- function(body = "TRUE", head = 'class == "birds"', ...) {
    rule_classifier(data.frame(body, head), vertebrates, ...)
  }
  expect_error(build('system("ls")'), class = "druid_error_rule_text")
  expect_error(build("legs == 4"), "legs", class = "druid_error_missing_column")
  expect_error(build(head = 'kind == "x"'), "kind", class = "druid_error_missing_column")
  expect_error(build(head = 'class == "bird"'), "bird", class = "druid_error_class")
  expect_error(build(head = 'class != "birds"'), class = "druid_error_rules")
  expect_error(
    build(head = c('class == "birds"', 'fly == "no"')), "fly", class = "druid_error_rules"
  )
  expect_error(build(character(), character()), "no rows", class = "druid_error_rules")
  expect_error(build(default = "cats"), "cats", class = "druid_error_class")
  expect_error(build(conflict = "vote"), "conflict", class = "druid_error_argument")
  expect_error(rule_classifier(vertebrate_rules), "data", class = "druid_error_argument")
  table <- tidy(rule_classifier(vertebrate_rules, vertebrates))
  expect_error(rule_classifier(table, order = "size"), "order", class = "druid_error_argument")
  expect_error(rule_classifier(table, conflict = "counts"), class = "druid_error_argument")
  table$default[[1]] <- TRUE
  expect_error(rule_classifier(table, vertebrates), "default", class = "druid_error_rules")
})

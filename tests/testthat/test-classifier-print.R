model <- rule_classifier(vertebrate_rules, vertebrates)

test_that("a classifier prints and summarises", {
  expect_snapshot({
    model
    print(rule_classifier(vertebrate_rules, vertebrates, conflict = "laplace"), n = 2, width = 50)
    summary(model)
    summary(rule_classifier(tidy(model)))
    ripper(class ~ x, data.frame(x = 1, class = "a"))
  })
})

test_that("glance() describes the training fit", {
  expect_equal(
    as.list(glance(model)[-(1:2)]),
    list(rules = 5, conditions = 9, classes = 5, nobs = 20, coverage = 0.95, accuracy = 0.75)
  )
})

test_that("labelled codes print as their labels", {
  skip_if_not_installed("haven")
  x <- haven::labelled(rep(1:2, 5), c(nurse = 1, clerk = 2))
  data <- data.frame(x, class = c("a", "b"))
  labelled <- rule_classifier(data.frame(body = "x == 2", head = 'class == "b"'), data)
  expect_output(print(labelled), "if x = clerk then class = b")
})

test_that("the plot has each rule's class shares", {
  skip_if_not_installed("ggplot2")
  withr::local_pdf(NULL)
  drawn <- plot(model, n = 4)
  shares <- drawn$data$share[startsWith(as.character(drawn$data$label), "4.")]
  expect_equal(shares, c(2, 1, 1, 4) / 8)
  expect_identical(
    ggplot2::layer_data(ggplot2::autoplot(model), 2)$label, c("3", "2", "6", "8", "0", "1")
  )
})

test_that("the plot colours a few of many classes, and keeps every share", {
  skip_if_not_installed("ggplot2")
  data <- data.frame(x = c("a", "b"), class = gl(500, 3))
  cells <- ggplot2::autoplot(one_r(class ~ x, data))$data
  expect_identical(levels(cells$class)[-(1:11)], "489 others")
  expect_equal(as.vector(rowsum(cells$share, cells$label)), c(1, 1))
})

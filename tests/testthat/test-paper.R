# The examples of Angiulli, Fassetti, Palopoli and Trimboli (2010).

select_among <- function(bodies, cases, hits) {
  membership <- t(vapply(bodies, function(body) 1:5 %in% body, logical(5)))
  which(cpp_select_among(membership, cbind(cases, hits, cases, cases), 1000, 1000, engine()))
}

test_that("Example 1: a blonde mother's child is likelier blonde if the father is too", {
  hair <- expand.grid(ChildHair = c("brown", "blonde"), MotherHair = c("brown", "blonde"))
  rules <- druid(hair[rep(1:4, c(5, 2, 6, 2)), ], hair[rep(1:4, c(11, 3, 0, 5)), ])
  rule <- rules[rules$body == 'MotherHair == "blonde"' & rules$head == 'ChildHair == "blonde"', ]
  expect_equal(
    unlist(
      bare(rule)[c("power", "confidence1", "confidence2", "support1", "support2")],
      use.names = FALSE
    ),
    c(0.75, 2 / 8, 1, 8 / 15, 5 / 19)
  )
})

test_that("Example 2: the tails decide the arcs", {
  pairs <- rbind(c(150, 50, 250, 100), c(45, 9, 150, 50), c(45, 9, 250, 100))
  tests <- cpp_test_preference(pairs, FALSE, 0.05)
  expect_equal(round(tests$p, 4), c(0.1130, 0.0804, 0.0089))
  expect_equal(tests$significant, c(FALSE, FALSE, TRUE))
})

test_that("Example 2: R1 is outstanding in the first graph, R3 and R4 in the second", {
  # The last two kinds of row keep all other bodies from being discriminating.
  df1 <- data.frame(
    c1 = c(rep("y", 8), NA),
    c2 = c(rep("y", 6), NA, NA, "y"),
    c3 = c("y", "y", NA, NA, NA, NA, NA, "y", "y"),
    c4 = c(NA, NA, "y", "y", NA, NA, NA, "y", "y"),
    h = c("y", "n", "y", "n", "y", "n", "n", "y", "y"),
    n = c(9, 36, 9, 36, 32, 28, 50, 50, 10000)
  )
  df2 <- data.frame(c1 = "y", c2 = "y", c3 = "y", c4 = "y", h = "y", n = 100)
  bodies <- function(...) {
    rules <- druid(df1, df2, counts = n, min_support = 0, head_cols = h, ...)
    gsub(' == "y"', "", rules$body[rules$head == 'h == "y"'])
  }
  expect_setequal(
    bodies(keep = "discriminating"), c("c1", "c1 & c2", "c1 & c2 & c3", "c1 & c2 & c4")
  )
  expect_equal(bodies(body_cols = c(c1, c2)), "c1")
  expect_setequal(bodies(), c("c1 & c2 & c3", "c1 & c2 & c4"))
})

test_that("Example 3: R3 and R6 are outstanding", {
  bodies <- list(1, 1:2, 1:3, 1:4, c(1, 3, 4), 3:4, c(1, 5))
  cases <- c(250, 150, 45, 20, 30, 200, 50)
  hits <- c(100, 50, 9, 6, 16, 140, 21)
  inside <- reference_inside(lapply(bodies, function(body) setNames(body, body)))
  arcs <- which(reference_graph(inside, cbind(cases, hits, cases, cases))$arcs, arr.ind = TRUE)
  expect_setequal(
    paste0(arcs[, 1], ">", arcs[, 2]),
    c("1>2", "2>3", "3>1", "1>4", "2>4", "3>4", "1>5", "1>7", "4>6", "6>5", "4>5")
  )
  expect_equal(select_among(bodies, cases, hits), c(3, 6))
})

test_that("Section 6: the three Mushroom rules have the published counts", {
  rules <- data.frame(
    body = c(
      '`cap-surface` == "f" & `cap-shape` == "x"',
      '`cap-color` == "g" & `gill-spacing` == "c"',
      '`stalk-surface-below-ring` == "s" & `ring-number` == "o"'
    ),
    head = c('odor == "n"', '`ring-type` == "p"', '`gill-size` == "n"')
  )
  result <- evaluate_rules(rules, read_shared("mushroom"), by = class)
  expect_equal(
    unname(as.matrix(bare(result)[count_columns])),
    rbind(c(736, 712, 424, 4), c(632, 632, 776, 128), c(3032, 216, 1464, 1320))
  )
  expect_equal(round(result$power, 2), c(0.99, 0.84, 0.92))
})

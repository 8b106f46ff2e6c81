# key_differences() with an outcome, weights, clusters and many populations. Name the parts to run,
# or none for all:
#
#   Rscript bench/outcomes-study.R even segments designs survey many
#
# DRUID_RUNS sets the runs for each rate, 200 by default. The peer is partykit's glmtree().
source("bench/common.R")
source("bench/six-sets.R")
`%||%` <- rlang::`%||%`
source("tests/testthat/helper-planted.R")
n_runs <- as.integer(Sys.getenv("DRUID_RUNS", 200))

adult <- read_shared("adult")
people <- with(adult, data.frame(
  age, schooling = `education-num`, hours = `hours-per-week`, sex, race, marital = `marital-status`,
  occupation, workclass
))

draw_people <- function(n) people[sample(nrow(people), n), ]

# The baseline is not linear in age or schooling. `effect` and `pull`, the log odds of the arm "a",
# are functions of the rows.
draw_trial <- function(n, kind, effect, pull = function(rows) 0) {
  rows <- draw_people(n)
  is_treated <- runif(n) < plogis(pull(rows))
  score <- with(
    rows, 0.8 - ((age - 50) / 25)^2 + pmax(schooling - 9, 0) / 5 - (sex == "Female") / 2
  ) + is_treated * effect(rows)
  rows$arm <- ifelse(is_treated, "a", "b")
  rows$y <- if (kind == "binary") {
    runif(n) < plogis(score - 1.2)
  } else {
    (runif(n) < 0.1) * rlnorm(n, 3 + score, 1.2)
  }
  rows
}

compare_arms <- function(rows, ...) key_differences(rows, by = "arm", outcome = "y", ...)

rates_of <- function(name, run) {
  data.frame(case = name, as.list(rowMeans(replicate(n_runs, run()))))
}

run_part("even", {
  confounder <- function(rows) {
    with(rows, 0.8 - ((age - 50) / 20)^2 + (schooling - 10) / 3 - (sex == "Female"))
  }
  case <- function(name, kind, truth, ...) {
    rates_of(name, function() {
      rows <- tidy(found <- compare_arms(draw_trial(10000, kind, function(rows) truth, ...)))
      c(
        has_segment = nrow(found) > 1,
        covers = rows$effect_low[[1]] < exp(truth) && exp(truth) < rows$effect_high[[1]],
        raw_error = log(found$effect[[1]]) - truth,
        adjusted_error = log(found$adjusted_effect[[1]]) - truth
      )
    })
  }
  show_table("No segment is there: 10,000 rows", list(
    case("even, binary", "binary", 0.4), case("even, revenue", "revenue", 0.3),
    case("confounded, binary", "binary", 0, confounder),
    case("confounded, revenue", "revenue", 0, confounder)
  ))
})

# Each is a kind of outcome, the rows, the effect in the segment and elsewhere, and the segment.
segments <- list(
  "reversal by sex" = list("binary", 5000, c(0.6, -0.6), quote(sex == "Female")),
  "one threshold" = list("binary", 10000, c(1, 0.1), quote(age >= 50)),
  "two conditions" = list("binary", 20000, c(1.1, 0.1), quote(age >= 40 & sex == "Female")),
  "revenue in one label" = list("revenue", 45000, c(log(3), 0), quote(marital == "Never-married"))
)

run_part("segments", {
  show_table("Planted segments, in runs with a z of 7 or more", Map(function(plan, name) {
    family <- if (plan[[1]] == "binary") binomial() else quasipoisson()
    runs <- lapply(seq_len(n_runs), function(run) {
      rows <- draw_trial(plan[[2]], plan[[1]], function(rows) {
        ifelse(eval(plan[[4]], rows), plan[[3]][[1]], plan[[3]][[2]])
      })
      cells <- split(as.double(rows$y), list(rows$arm, eval(plan[[4]], rows)))
      means <- vapply(cells, mean, 1)
      variances <- vapply(cells, function(y) var(y) / length(y), 1) / family$variance(means)^2
      if (abs(sum(family$linkfun(means) * c(1, -1, -1, 1))) < 7 * sqrt(sum(variances))) {
        return(NULL)
      }
      judge <- function(used) {
        c(named = all(all.vars(plan[[4]]) %in% used), alone = all(used %in% all.vars(plan[[4]])))
      }
      own <- system.time(found <- compare_arms(rows, body_cols = !"occupation"))[["elapsed"]]
      # The tree is slow, so it gets the first few runs. It needs complete rows, and would take
      # minutes over the sets of `occupation`, so neither method has that.
      peer <- if (run <= n_runs / 20) {
        complete <- transform(
          filled_in(rows[names(people)]), arm = factor(rows$arm), y = as.double(rows$y)
        )
        taken <- system.time(tree <- try(silent = TRUE, partykit::glmtree(
          y ~ arm | age + schooling + hours + sex + race + marital + workclass, data = complete,
          family = family
        )))[["elapsed"]]
        # A run in which the tree fails is left out of its figures.
        if (!inherits(tree, "try-error")) {
          paths <- partykit:::.list.rules.party(tree)
          c(judge(Filter(function(name) any(grepl(name, paths)), names(people))), seconds = taken)
        }
      }
      c(
        judge(setdiff(named_columns(found), "y")), seconds = own,
        tree = peer %||% c(named = NA, alone = NA, seconds = NA)
      )
    })
    runs <- do.call(rbind, runs)
    data.frame(
      case = name, rows = plan[[2]], runs = nrow(runs), as.list(colMeans(runs, na.rm = TRUE))
    )
  }, segments, names(segments)))
})

# Clusters are made of like people, and their sizes are unequal.
draw_clusters <- function(n_clusters, shift = 0) {
  sizes <- 2 + rpois(n_clusters, rlnorm(n_clusters, log(min(3000 / n_clusters, 60)), 0.8))
  rows <- draw_people(sum(sizes))
  rows <- rows[order(scale(rows$age) + scale(rows$schooling) + rnorm(nrow(rows))), ]
  rows$cluster <- rep(seq_len(n_clusters), sizes)
  rows$arm <- sample(rep_len(c("a", "b"), n_clusters))[rows$cluster]
  rows$place <- sample(c("town", "country", "coast"), n_clusters, TRUE)[rows$cluster]
  rows$y <- runif(nrow(rows)) < plogis(
    rnorm(n_clusters, -1, 0.7)[rows$cluster] + shift * (rows$arm == "a")
  )
  rows
}

run_part("designs", {
  by_cluster <- function(n_clusters, shift = 0) {
    rates_of(paste0(n_clusters, " clusters", if (shift > 0) ", a real effect"), function() {
      rows <- draw_clusters(n_clusters, shift)
      gap <- compare_arms(rows, clusters = "cluster")
      c(
        any_finding = nrow(key_differences(rows, by = "arm", clusters = "cluster")) > 0,
        without_design = nrow(key_differences(rows[names(rows) != "cluster"], by = "arm")) > 0,
        overall_gap = gap$p_adjusted[[1]] < 0.05, segment = nrow(gap) > 1
      )
    })
  }
  by_weight <- function(name, chance) {
    rates_of(name, function() {
      rows <- draw_trial(8000, "binary", function(rows) 0)
      rows$weight <- 1 / chance(rows)
      rows <- rows[runif(8000) < 1 / rows$weight, ]
      gap <- compare_arms(rows, weights = "weight")
      c(
        any_finding = nrow(key_differences(rows, by = "arm", weights = "weight")) > 0,
        without_design = nrow(key_differences(rows[names(rows) != "weight"], by = "arm")) > 0,
        overall_gap = gap$p_adjusted[[1]] < 0.05, segment = nrow(gap) > 1
      )
    })
  }
  show_table("Clusters and weights", list(
    by_cluster(15), by_cluster(50), by_cluster(500), by_cluster(100, 1.2),
    by_weight("one arm sampled by age", function(rows) {
      ifelse(rows$arm == "a", plogis((rows$age - 40) / 12), 1)
    }),
    by_weight("one arm short of women", function(rows) {
      ifelse(rows$arm == "a" & rows$sex == "Female", 0.2, 1)
    })
  ))
})

run_part("survey", {
  data("nhanes", "api", package = "survey", envir = environment())
  health <- transform(
    get("nhanes"), unit = paste(SDMVSTRA, SDMVPSU)
  )[c("HI_CHOL", "race", "agecat", "RIAGENDR", "WTMEC2YR", "unit")]
  gaps <- function(name, rows, by, weights, clusters) {
    shares <- tidy(key_differences(rows, by = !!by, weights = !!weights, clusters = !!clusters))
    design <- survey::svydesign(reformulate(clusters), weights = reformulate(weights), data = rows)
    expected <- do.call(rbind, lapply(seq_len(nrow(shares)), function(i) {
      holds <- function(text) rep_len(eval(str2lang(text), rows), nrow(rows))
      is_known <- grepl("is.na", shares$head[[i]]) | !is.na(
        rows[[all.vars(str2lang(shares$head[[i]]))]]
      )
      is_case <- holds(shares$body[[i]]) %in% TRUE & is_known & rows[[by]] == shares$population[[i]]
      share <- survey::svymean(
        ~hit, update(design, hit = as.double(holds(shares$head[[i]]) %in% TRUE))[is_case, ]
      )
      c(coef(share), survey::SE(share))
    }))
    data.frame(
      data = name, shares = nrow(shares), share_gap = max(abs(shares$estimate - expected[, 1])),
      error_gap = max(abs(shares$std.error - expected[, 2]))
    )
  }
  columns <- c("stype", "awards", "sch.wide", "meals", "ell", "api00", "pw", "dnum")
  show_table("The largest gap from the survey package", list(
    gaps("nhanes by sex", health, "RIAGENDR", "WTMEC2YR", "unit"),
    gaps("nhanes by race", health, "race", "WTMEC2YR", "unit"),
    gaps("apistrat by awards", get("apistrat")[columns], "awards", "pw", "dnum")
  ))
})

run_part("many", {
  show_table("Many populations, of 400 rows each", lapply(c(3, 8, 50), function(n) {
    rates_of(paste(n, "populations"), function() {
      rows <- cbind(draw_people(400 * n), year = seq_len(n))
      shuffled <- key_differences(rows, by = "year")
      changed <- sample(n, 1)
      rows$hours[rows$year == changed & runif(nrow(rows)) < 0.3] <- 99
      shares <- tidy(key_differences(rows, by = "year"))
      first <- shares[shares$finding == 1, ]
      c(
        shuffle_has_finding = nrow(shuffled) > 0, found = any(mentions(first$head, "hours")),
        attributed = identical(first$population[first$stands_out], as.character(changed)),
        alone = all(shares$finding == 1)
      )
    })
  }))
})

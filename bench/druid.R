# Times whole druid() calls. Run it with no arguments for every section, or name some:
#   Rscript bench/druid.R arules lengths one_head previous
#   Rscript bench/druid.R threads long deep small defaults refusals shapes evaluate
# `previous` compares with the version of druid in the library that DRUID_PREVIOUS names.
source("bench/common.R")
source("bench/shapes.R")
source("bench/arules.R")

# nolint start: object_usage_linter. lintr does not follow source().
mine <- function(arguments, ...) suppressMessages(do.call(druid, c(arguments, list(...))))
mine_seconds <- function(arguments, ..., times = 11) {
  seconds(function() mine(arguments, ...), times)
}

describe_run <- function(name, arguments) {
  rules <- mine(arguments)
  record <- attr(rules, "druid")
  data.frame(
    name,
    depth = record$max_length, discriminating = record$n_discriminating, rules = nrow(rules),
    seconds = mine_seconds(arguments, times = 5), mb = added_megabytes("druid", arguments)
  )
}

ten_cases <- function() {
  cases <- read.csv(shared_path("expected", "cases.csv"))
  cases <- cases[!cases$name %in% c("mushroom-small", "vote", "splice"), ]
  split(cases, factor(cases$name, cases$name))
}

case_arguments <- function(case) {
  populations <- split_on(Filter(is.factor, read_shared(case$data)), case$class, case$value1)
  c(populations, as.list(case[c("min_support", "min_confidence", "min_power", "max_length")]))
}

beside_arules <- function(case, arguments, peer) {
  expected <- read.csv(shared_path("expected", paste0(case$name, ".csv.gz")))
  keys <- function(rules) sort(do.call(paste, as.list(rules)[names(expected)]))
  stopifnot(identical(keys(mine(arguments)), keys(expected)))

  # Enough calls to last about as long as arules does, since the speed of a shared machine drifts.
  two <- mine_seconds(arguments, times = 101)
  one <- mine_seconds(arguments, threads = 1, times = 101)
  # arules keeps rows with a missing head among the cases.
  if (!is.na(peer[["count"]]) && !anyNA(arguments[1:2], recursive = TRUE)) {
    stopifnot(peer[["count"]] == case$discriminating)
  }
  data.frame(
    case = case$name, arules = peer[["seconds"]], ms = 1000 * two, ratio = peer[["seconds"]] / two,
    ms_1_thread = 1000 * one, ratio_1_thread = peer[["seconds"]] / one,
    mb = added_megabytes("druid", arguments)
  )
}

compare_threads <- function(title, runs) {
  show_table(title, lapply(names(runs), function(name) {
    taken <- NULL
    while (length(taken) < 14 && sum(taken) < 15) {
      both <- vapply(1:2, function(n) mine_seconds(runs[[name]], threads = n, times = 1), 1)
      taken <- cbind(taken, both)
    }
    one <- median(taken[1, ])
    two <- median(taken[2, ])
    data.frame(name, one, two, ratio = one / two)
  }))
}

# The median seconds of each of `runs` in a fresh process that looks in `library` first.
seconds_with <- function(library, runs) {
  callr::r(args = list(runs, seconds), libpath = c(library, .libPaths()), function(runs, seconds) {
    loadNamespace("druid")
    vapply(runs, function(run) seconds(function() do.call(druid::druid, run), 201, 0.3), 1)
  })
}

hundred_rows <- function() {
  hundred <- function(name, n_columns = Inf) {
    data <- read_shared(name)
    populations <- split_on(data[sample(nrow(data), 100), ], class_columns[[name]])
    lapply(populations, function(frame) frame[seq_len(min(n_columns, ncol(frame)))])
  }
  list(
    "10 random factors" = factor_populations(100, 3), iris = split_on(iris[51:150, ], "Species"),
    "tic-tac-toe" = hundred("tic-tac-toe"), "adult, 10 columns" = hundred("adult", 10),
    "telco, 10 columns" = hundred("telco-churn", 10), vote = hundred("vote"),
    adult = hundred("adult"), telco = hundred("telco-churn"), "credit-g" = hundred("credit-g")
  )
}

# nolint end

plot_growth <- function(runs, file) {
  png(file, 640, 440, res = 96)
  on.exit(dev.off())
  par(mar = c(4, 4.5, 2, 2))
  plot(
    runs$discriminating / 1e6, runs$seconds,
    log = "xy", pch = 19, las = 1, main = "Mushroom, as min_support falls",
    xlab = "Discriminating rules (millions)", ylab = "Seconds"
  )
  last <- runs[nrow(runs), ]
  abline(0, last$seconds / last$discriminating * 1e6, untf = TRUE, lty = 2)
  text(runs$discriminating / 1e6, runs$seconds, runs$name, pos = 4, cex = 0.8, xpd = NA)
  legend("topleft", "proportional growth", lty = 2, bty = "n")
}

sections <- list(
  arules = function() {
    cases <- ten_cases()
    runs <- lapply(cases, case_arguments)
    # arules needs minutes for these two, so they wait for its limit together.
    slow <- time_arules(runs[c("connect-4", "census")])
    # The others are timed just before druid(), so that both meet the same load on the machine.
    rows <- lapply(cases, function(case) {
      peers <- if (case$name %in% names(slow)) slow else time_arules(runs[case$name])
      beside_arules(case, runs[[case$name]], peers[[case$name]])
    })
    show_table("Beside arules", rows)
    ratios <- do.call(rbind, rows)[c("ratio", "ratio_1_thread")]
    cat("\nGeometric mean:", round(exp(colMeans(log(ratios)))), "\n")
  },
  lengths = function() {
    show_table("Time per discriminating rule", lapply(c("kr-vs-kp", "soybean"), function(name) {
      populations <- split_on(read_shared(name), "class")
      figures <- vapply(4:5, function(length) {
        rules <- mine(populations, max_length = length)
        taken <- mine_seconds(populations, max_length = length, times = 5)
        c(taken, 1e9 * taken / attr(rules, "druid")$n_discriminating)
      }, numeric(2))
      data.frame(
        name,
        seconds_4 = figures[1, 1], seconds_5 = figures[1, 2], ns_4 = figures[2, 1],
        ns_5 = figures[2, 2], ratio = figures[2, 2] / figures[2, 1]
      )
    }))
  },
  threads = function() {
    mushroom <- c(split_on(read_shared("mushroom"), "class"), min_confidence = 0, max_length = Inf)
    connect <- split_on(read_shared("connect-4"), "class")
    compare_threads("Two threads against one", list(
      "mushroom, 0.005" = c(mushroom, min_support = 0.005),
      "census, defaults" = split_on(read_shared("census-income-kdd"), "income"),
      "connect-4, length 5" = c(connect, max_length = 5, min_confidence = 0.3)
    ))
  },
  one_head = function() {
    chess <- split_on(read_shared("kr-vs-kp"), "class")
    mushroom <- c(split_on(read_shared("mushroom"), "class"), min_confidence = 0, max_length = Inf)
    connect <- split_on(read_shared("connect-4"), "class")
    compare_threads("Two threads against one, with one head column", list(
      "connect-4, length 6, heads in d1" = c(connect, max_length = 6, head_cols = "d1"),
      "kr-vs-kp, length 5, heads in bxqsq" = c(chess, max_length = 5, head_cols = "bxqsq"),
      "kr-vs-kp, length 5, heads in wknck" = c(chess, max_length = 5, head_cols = "wknck"),
      "mushroom, 0.001, heads in bruises" = c(mushroom, min_support = 0.001, head_cols = "bruises")
    ))
  },
  previous = function() {
    library <- Sys.getenv("DRUID_PREVIOUS")
    if (!dir.exists(file.path(library, "druid"))) {
      return(message("Skipping `previous`, as DRUID_PREVIOUS names no library with druid in it."))
    }
    identifiers <- with_column(factor_populations(2e4, 2), function(n) sprintf("id%.15f", runif(n)))
    runs <- c(hundred_rows(), list(
      "20 rows of 3 factors" = lapply(factor_populations(20, 2), `[`, 1:3),
      "20,000 identifier heads" = c(
        identifiers,
        min_confidence = 0, max_length = 0, head_cols = "extra"
      )
    ))
    cases <- lapply(ten_cases(), case_arguments)
    runs[paste("case", names(cases))] <- cases
    taken <- replicate(3, cbind(seconds_with(library, runs), seconds_with(NULL, runs)))
    ms <- 1000 * apply(taken, 1:2, min)
    show_table("Beside the previous version", list(
      data.frame(name = names(runs), previous_ms = ms[, 1], ms = ms[, 2], ratio = ms[, 2] / ms[, 1])
    ))
  },
  long = function() {
    show_table("10 factors", Map(function(levels, skew) {
      figures <- vapply(c(1e6, 1e7), function(n) {
        populations <- factor_populations(n, levels, skew)
        c(
          seconds(function() lapply(populations, lapply, tabulate), 5),
          mine_seconds(populations, times = 5), added_megabytes("druid", populations)
        )
      }, numeric(3))
      data.frame(
        levels, skew,
        seconds_1e6 = figures[2, 1], seconds_1e7 = figures[2, 2], tabulate_1e7 = figures[1, 2],
        over_tabulate = figures[2, 2] / figures[1, 2], growth = figures[2, 2] / figures[2, 1],
        mb_1e6 = figures[3, 1], mb_1e7 = figures[3, 2]
      )
    }, c(2, 4, 3, 8, 20), c(0, 0, 2, 1, 1)))
  },
  deep = function() {
    mushroom <- c(split_on(read_shared("mushroom"), "class"), min_confidence = 0, max_length = Inf)
    rows <- lapply(c(0.1, 0.07, 0.05, 0.03, 0.02, 0.01, 0.005), function(support) {
      describe_run(format(support), c(mushroom, min_support = support))
    })
    show_table("Mushroom, by min_support", rows)
    plot_growth(do.call(rbind, rows), "bench/growth.png")
  },
  small = function() {
    tables <- hundred_rows()
    show_table("100 rows", Map(function(name, populations) {
      data.frame(
        name,
        columns = ncol(populations[[1]]),
        discriminating = attr(mine(populations), "druid")$n_discriminating,
        ms = 1000 * seconds(function() druid(populations[[1]], populations[[2]]), 201)
      )
    }, names(tables), tables))
  },
  defaults = function() {
    show_table("Defaults, all columns", lapply(names(class_columns), function(name) {
      describe_run(name, split_on(read_shared(name), class_columns[[name]]))
    }))
  },
  refusals = function() {
    runs <- list(
      "connect-4" = split_on(read_shared("connect-4"), "class"),
      "splice, min_support = 0" = c(split_on(read_shared("splice"), "Class"), min_support = 0)
    )
    show_table("Refusing max_length = Inf", lapply(names(runs), function(name) {
      taken <- system.time(
        error <- tryCatch(mine(runs[[name]], max_length = Inf), error = identity)
      )
      stopifnot(inherits(error, "druid_error_memory"))
      data.frame(name, seconds = taken[["elapsed"]])
    }))
  },
  shapes = function() {
    show_table(
      "Other shapes", lapply(names(shapes), function(name) describe_run(name, shapes[[name]]()))
    )
  },
  evaluate = function() {
    factors <- factor_populations(1e6, 4)
    numbers <- random_populations(c(5e5, 5e5), 10, rnorm)
    random_rules <- function(condition) {
      columns <- replicate(1e4, paste0("x", sample(10, 4)))
      terms <- matrix(condition(columns), 4)
      data.frame(body = apply(terms[-1, ], 2, paste, collapse = " & "), head = terms[1, ])
    }
    runs <- list(
      factors = c(
        list(random_rules(function(x) sprintf('%s == "v%d"', x, sample(4, length(x), TRUE)))),
        factors
      ),
      "numbers, 4,000 thresholds" = c(
        list(random_rules(function(x) sprintf("%s < %.2f", x, runif(length(x), -2, 2)))), numbers
      )
    )
    show_table("evaluate_rules(): 10,000 rules on 1M rows", lapply(names(runs), function(name) {
      data.frame(
        name,
        seconds = seconds(function() do.call(evaluate_rules, runs[[name]]), 3),
        mb = added_megabytes("evaluate_rules", runs[[name]])
      )
    }))
  }
)

chosen <- commandArgs(TRUE)
stopifnot(chosen %in% names(sections))
for (section in sections[if (length(chosen) > 0) chosen else TRUE]) {
  set.seed(1)
  section()
}

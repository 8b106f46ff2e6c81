# Shared by the benchmarks, which run from the package's top folder with druid installed.
library(druid)
options(cli.progress_show_after = Inf, width = 160)

shared_path <- function(...) {
  file.path(Sys.getenv("DRUID_SHARED", "../shared"), ...)
}

read_shared <- function(name) {
  file <- shared_path("data", paste0(name, ".csv.gz"))
  read.csv(file, na.strings = "", check.names = FALSE, stringsAsFactors = TRUE)
}

# The rows where `class` is `value`, and the rest, both without that column.
split_on <- function(data, class, value = names(which.max(table(data[[class]])))) {
  unname(split(data[names(data) != class], data[[class]] != value))
}

# The median seconds of `run()`, repeated up to `times` times or until `patience` seconds are spent.
seconds <- function(run, times = 11, patience = 2) {
  taken <- numeric()
  while (length(taken) < times && sum(taken) < patience) {
    start <- Sys.time()
    run()
    taken <- c(taken, as.double(Sys.time() - start, units = "secs"))
  }
  median(taken)
}

# How far calling the package's function `name` raises the peak resident memory of a fresh R
# process, which has no freed memory to reuse. Linux only.
added_megabytes <- function(name, arguments) {
  callr::r(args = list(name, arguments), function(name, arguments) {
    status <- function(field) {
      line <- grep(field, readLines("/proc/self/status"), value = TRUE)
      as.numeric(gsub("\\D", "", line)) / 1024
    }
    run <- getExportedValue("druid", name)
    gc()
    writeLines("5", "/proc/self/clear_refs")
    before <- status("^VmRSS")
    do.call(run, arguments)
    status("^VmHWM") - before
  })
}

show_table <- function(title, rows) {
  cat("\n##", title, "\n\n")
  print(do.call(rbind, rows), digits = 3, row.names = FALSE)
}

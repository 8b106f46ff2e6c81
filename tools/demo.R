# Installs what is missing, then compares those who survived the Titanic with those who did not.
source("tools/install.R")
install_druid()

print(druid::druid(as.data.frame(Titanic), by = "Survived", counts = "Freq"))

// The system properties that the VM supplies, in library::settings().
#pragma once

namespace moka {

// Those that an option may replace. The Java home is already set.
void setDefaultProperties();

// Those that follow from the flags, once these are final and the heap is reserved.
void setPropertiesFromFlags();

}  // namespace moka

// A stand-in libnvidia-ml.so.1, compiled against the header in go-nvml. Units
// are those that the header states: milliwatts, millijoules and bytes. Like an
// older driver, it lacks nvmlDeviceGetCurrentClocksEventReasons.
#include "gpus.h"
#include "nvml.h"

static int driver_loses(int gpu) {
  while (has_fault("wedged", gpu)) usleep(20000);
  return is_lost(gpu);
}

#define GPU ((int)(long)device.handle - 1)
#define GIVE(assignment) { if (driver_loses(GPU)) return NVML_ERROR_GPU_IS_LOST; assignment; return NVML_SUCCESS; }
#define GIVE_UNLESS_BLANK(assignment) { if (has_fault("blank", GPU)) return NVML_ERROR_NOT_SUPPORTED; GIVE(assignment) }

const char *nvmlErrorString(nvmlReturn_t code) { return code == NVML_ERROR_GPU_IS_LOST ? "GPU is lost" : "stand-in error"; }
nvmlReturn_t nvmlInit_v2(void) { return NVML_SUCCESS; }
nvmlReturn_t nvmlShutdown(void) { return NVML_SUCCESS; }
nvmlReturn_t nvmlSystemGetDriverVersion(char *text, unsigned int size) { return snprintf(text, size, DRIVER), NVML_SUCCESS; }
nvmlReturn_t nvmlDeviceGetCount_v2(unsigned int *count) { return *count = gpu_count(), NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned int index, nvmlDevice_t *device) {
  device->handle = (void *)(index + 1L);
  return driver_loses(index) ? NVML_ERROR_GPU_IS_LOST : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *text, unsigned int size) GIVE(snprintf(text, size, UUID(GPU)))
nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *text, unsigned int size) GIVE(snprintf(text, size, MODEL))
nvmlReturn_t nvmlDeviceGetMinorNumber(nvmlDevice_t device, unsigned int *minor) GIVE(*minor = minor_of(GPU))
nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *pci) GIVE((pci->domain = 0xff, pci->bus = BUS_OF(GPU), pci->device = 0))

#ifndef INCOMPLETE
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned int *mW) GIVE_UNLESS_BLANK(*mW = 1000 * watts(GPU, now()))
#endif
nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *mJ) GIVE_UNLESS_BLANK(*mJ = millijoules(GPU, now()))
nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *rates) GIVE_UNLESS_BLANK(rates->gpu = UTILIZATION)
nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned int *mhz) GIVE_UNLESS_BLANK(*mhz = type == NVML_CLOCK_SM ? SM_MHZ : 1)
nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor, unsigned int *celsius) GIVE(*celsius = CELSIUS)
nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory) GIVE(memory->used = (unsigned long long)USED_MIB << 20)
nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned int *mW) GIVE(*mW = 1000 * LIMIT_W)
nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long *bits) GIVE(*bits = nvmlClocksEventReasonGpuIdle)
nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned int *current, unsigned int *pending) GIVE((*current = has_fault("mig", GPU), *pending = NVML_DEVICE_MIG_ENABLE))

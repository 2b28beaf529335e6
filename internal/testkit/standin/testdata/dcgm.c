// A stand-in libdcgm.so.4. It is compiled against the headers in go-dcgm, so
// field ids, return codes and blanks are theirs.
#include "dcgm_agent.h"
#include "dcgm_structs.h"
#include "gpus.h"

static double period = 30;
static char watched[DCGM_FI_MAX_FIELDS];
static char in_group[DCGM_MAX_NUM_DEVICES], sampled[DCGM_MAX_NUM_DEVICES];

const char *errorString(dcgmReturn_t code) { return code == DCGM_ST_GPU_IS_LOST ? "GPU is lost" : "stand-in error"; }
dcgmReturn_t dcgmInit(void) { return has_fault("noengine", -1) ? DCGM_ST_INIT_ERROR : DCGM_ST_OK; }
dcgmReturn_t dcgmShutdown(void) { return DCGM_ST_OK; }
dcgmReturn_t dcgmStartEmbedded(dcgmOperationMode_t mode, dcgmHandle_t *handle) { return DCGM_ST_OK; }
dcgmReturn_t dcgmStopEmbedded(dcgmHandle_t handle) { return DCGM_ST_OK; }
dcgmReturn_t dcgmDisconnect(dcgmHandle_t handle) { return DCGM_ST_OK; }
dcgmReturn_t dcgmGroupCreate(dcgmHandle_t h, dcgmGroupType_t type, const char *name, dcgmGpuGrp_t *id) { return DCGM_ST_OK; }
dcgmReturn_t dcgmGroupDestroy(dcgmHandle_t h, dcgmGpuGrp_t group) { return DCGM_ST_OK; }
dcgmReturn_t dcgmFieldGroupDestroy(dcgmHandle_t h, dcgmFieldGrp_t fields) { return DCGM_ST_OK; }
dcgmReturn_t dcgmUnwatchFields(dcgmHandle_t h, dcgmGpuGrp_t group, dcgmFieldGrp_t fields) { return DCGM_ST_OK; }
dcgmReturn_t dcgmUpdateAllFields(dcgmHandle_t h, int wait) { return DCGM_ST_OK; }

dcgmReturn_t dcgmGroupAddDevice(dcgmHandle_t h, dcgmGpuGrp_t group, unsigned int gpu) {
  if (has_fault("lost", gpu)) return DCGM_ST_GPU_IS_LOST;
  if (in_group[gpu]) return DCGM_ST_BADPARAM;
  in_group[gpu] = 1;
  return DCGM_ST_OK;
}

// It connects to nothing, and knows one address.
dcgmReturn_t dcgmConnect_v2(const char *address, dcgmConnectV2Params_t *params, dcgmHandle_t *handle) {
  return params->addressIsUnixSocket && !strcmp(address, "/stand-in") ? DCGM_ST_OK : DCGM_ST_CONNECTION_NOT_VALID;
}

dcgmReturn_t dcgmGetAllSupportedDevices(dcgmHandle_t h, unsigned int ids[DCGM_MAX_NUM_DEVICES], int *count) {
  for (*count = 0; *count < gpu_count(); ++*count) ids[*count] = *count;
  return DCGM_ST_OK;
}

dcgmReturn_t dcgmFieldGroupCreate(dcgmHandle_t h, int count, const unsigned short *fields, const char *name, dcgmFieldGrp_t *id) {
  for (int i = 0; i < count; i++) watched[fields[i]] = 1;
  return DCGM_ST_OK;
}

#ifndef INCOMPLETE
dcgmReturn_t dcgmWatchFields(dcgmHandle_t h, dcgmGpuGrp_t group, dcgmFieldGrp_t fields, long long usec, double age, int samples) {
  period = usec / 1e6;
  memcpy(sampled, in_group, sizeof sampled);
  return DCGM_ST_OK;
}
#endif

static void fill(dcgmFieldValue_v1 *v, int gpu, double t) {
  int blank = has_fault("blank", gpu);
#define DOUBLE(x) v->fieldType = DCGM_FT_DOUBLE, v->value.dbl = (x); break
#define INT(x) v->fieldType = DCGM_FT_INT64, v->value.i64 = (x); break
#define TEXT(...) v->fieldType = DCGM_FT_STRING, sprintf(v->value.str, __VA_ARGS__); break
  switch (v->fieldId) {
    case DCGM_FI_DEV_BOARD_POWER_WATTS: DOUBLE(blank ? DCGM_FP64_NOT_SUPPORTED : watts(gpu, t));
    case DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION: INT(blank ? DCGM_INT64_NOT_SUPPORTED : (long long)millijoules(gpu, t));
    case DCGM_FI_DEV_GPU_UTIL_RATIO: INT(blank ? DCGM_INT32_BLANK : UTILIZATION);
    case DCGM_FI_DEV_SM_CLOCK: v->status = blank ? DCGM_ST_NO_DATA : DCGM_ST_OK; INT(blank ? 0 : SM_MHZ);
    case DCGM_FI_DEV_GPU_TEMP_CELSIUS: INT(CELSIUS);
    case DCGM_FI_DEV_FB_USED: INT(USED_MIB);
    case DCGM_FI_DEV_BOARD_POWER_LIMIT_ENFORCED_WATTS: DOUBLE(LIMIT_W);
    case DCGM_FI_DEV_CLOCKS_EVENT_REASONS: INT(DCGM_CLOCKS_EVENT_REASON_GPU_IDLE);
    case DCGM_FI_DEV_MIG_MODE: INT(has_fault("mig", gpu));
    case DCGM_FI_DEV_GPU_MINOR_NUMBER: INT(minor_of(gpu));
    case DCGM_FI_DEV_GPU_UUID: TEXT(UUID(gpu));
    case DCGM_FI_DEV_GPU_NAME: TEXT(MODEL);
    case DCGM_FI_DEV_PCI_BUS_ID: TEXT("000000FF:%02X:00.0", BUS_OF(gpu));
    case DCGM_FI_SYSTEM_DRIVER_VERSION: TEXT(DRIVER);
    default: v->status = DCGM_ST_NOT_SUPPORTED;
  }
}

static double last_update(void) {
  double t = now();
  for (int gpu = 0; gpu < gpu_count(); gpu++) {
    double wedged = fault_time("wedged", gpu);
    if (wedged) t = fmin(t, wedged);
  }
  return floor(t / period) * period;
}

// As the real one, it gives the values of its last update, with their time.
dcgmReturn_t dcgmGetLatestValuesForFields(dcgmHandle_t h, int gpu, unsigned short fields[], unsigned int count, dcgmFieldValue_v1 values[]) {
  if (is_lost(gpu)) return DCGM_ST_GPU_IS_LOST;
  double t = last_update() - (has_fault("frozen", gpu) ? 60 : 0);
  for (unsigned int i = 0; i < count; i++) {
    values[i] = (dcgmFieldValue_v1){.fieldId = fields[i], .ts = t * 1e6, .status = DCGM_ST_NOT_WATCHED};
    if (sampled[gpu] && watched[fields[i]]) values[i].status = DCGM_ST_OK, fill(&values[i], gpu, t);
  }
  return DCGM_ST_OK;
}

// The headers and the product agree on what a blank is, and on the bits of throttling.
_Static_assert(DCGM_INT32_BLANK == 0x7ffffff0 && (long long)DCGM_FP64_BLANK == 1LL << 47 && DCGM_INT64_BLANK > 1LL << 47, "blanks");
_Static_assert(DCGM_CLOCKS_EVENT_REASON_SW_POWER_CAP == 0x4 && DCGM_CLOCKS_EVENT_REASON_HW_SLOWDOWN == 0x8 &&
               DCGM_CLOCKS_EVENT_REASON_SW_THERMAL == 0x20 && DCGM_CLOCKS_EVENT_REASON_HW_THERMAL == 0x40 &&
               DCGM_CLOCKS_EVENT_REASON_HW_POWER_BRAKE == 0x80, "throttling");

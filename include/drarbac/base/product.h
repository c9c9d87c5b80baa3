/* The product's names, and the one source of its version. */
#ifndef DRARBAC_BASE_PRODUCT_H
#define DRARBAC_BASE_PRODUCT_H

#define PRODUCT_VERSION "0.3.0"
/* The binary, the field manager, and the value of our managed-by label. */
#define PRODUCT_NAME "kubectl-drarbac"
/* How users type it. */
#define PRODUCT_COMMAND "kubectl drarbac"
/* The apiVersion of reports and catalogs. */
#define PRODUCT_API_VERSION "drarbac/v1"

#endif

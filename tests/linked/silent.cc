// SPDX-License-Identifier: MIT
/* Allocates 20 MB, but names nothing that libtlsf-malloc defines. */
int main()
{
	char *volatile block = new char[20000000];

	delete[] block;
}

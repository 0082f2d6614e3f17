uint base(void);

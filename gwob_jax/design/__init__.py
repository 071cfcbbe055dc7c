"""What a site is: primitives, designs, their files, their generators and their difficulty."""
